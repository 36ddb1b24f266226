# Deletes preview namespaces after three days. Namespaces hold data, so without maxDeletions the first run that
# found one would wait for approval.
apiVersion: cleanup.tenure.dev/v1alpha1
kind: ClusterCleanupPolicy
metadata:
  name: preview-namespaces
spec:
  schedule: "*/30 * * * *"
  match:
    any:
    - resources:
        kinds: [Namespace]
        names: ["preview-*"]
        selector:
          matchLabels: {environment: preview}
  olderThan: 3d
  maxDeletions: 10
