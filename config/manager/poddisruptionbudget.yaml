apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tenure
  namespace: tenure-system
  labels:
    tenure.dev/installation: "true"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: tenure
