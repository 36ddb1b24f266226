apiVersion: v1
kind: Service
metadata:
  name: tenure-webhook
  namespace: tenure-system
  labels:
    tenure.dev/installation: "true"
spec:
  selector:
    app.kubernetes.io/name: tenure
  ports:
  - name: webhook
    port: 443
    targetPort: webhook
