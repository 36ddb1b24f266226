# Deletes pods that have finished and are more than a day old, in all but the protected namespaces.
apiVersion: cleanup.tenure.dev/v1alpha1
kind: ClusterCleanupPolicy
metadata:
  name: finished-pods
spec:
  match:
    any:
    - resources: {kinds: [Pod]}
  olderThan: 1d
  conditions:
  - name: finished
    expression: object.status.phase in ['Succeeded', 'Failed']
