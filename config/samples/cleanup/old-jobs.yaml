# Deletes Jobs, with their pods, a week after they finished. CronJobs keep their own history, so theirs are left.
apiVersion: cleanup.tenure.dev/v1alpha1
kind: CleanupPolicy
metadata:
  name: old-jobs
spec:
  match:
    any:
    - resources: {kinds: [jobs.batch]}
  conditions:
  - name: finished-a-week-ago
    expression: >-
      object.status.?conditions.orValue([]).exists(c,
        c.type in ['Complete', 'Failed'] && c.status == 'True' &&
        timestamp(c.lastTransitionTime) < now - duration('168h'))
  - name: not-from-a-cronjob
    expression: "!object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'CronJob')"
