# The operator's own account.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tenure
  namespace: tenure-system
  labels:
    tenure.dev/installation: "true"
