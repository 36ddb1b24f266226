apiVersion: v1
kind: Namespace
metadata:
  name: tenure-system
  labels:
    tenure.dev/installation: "true"
    pod-security.kubernetes.io/enforce: restricted
