# Deletes pods that nothing owns, such as forgotten debugging shells, each night.
apiVersion: cleanup.tenure.dev/v1alpha1
kind: CleanupPolicy
metadata:
  name: bare-pods
spec:
  schedule: "0 3 * * *"
  timeZone: Europe/Paris
  match:
    any:
    - resources: {kinds: [Pod]}
  olderThan: 8h
  conditions:
  - name: unowned
    expression: "!has(object.metadata.ownerReferences)"
