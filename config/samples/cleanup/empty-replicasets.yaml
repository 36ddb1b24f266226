# Deletes old ReplicaSets that want no pods and have none. Their Deployments can no longer roll back to them.
apiVersion: cleanup.tenure.dev/v1alpha1
kind: ClusterCleanupPolicy
metadata:
  name: empty-replicasets
spec:
  schedule: "@daily"
  match:
    any:
    - resources: {kinds: [apps/v1/ReplicaSet]}
  olderThan: 2w
  conditions:
  - name: empty
    expression: object.spec.replicas == 0 && object.status.replicas == 0
