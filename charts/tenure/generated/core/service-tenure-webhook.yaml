# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: v1
kind: Service
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-webhook
  namespace: tenure-system
spec:
  ports:
  - name: webhook
    port: 443
    targetPort: webhook
  selector:
    app.kubernetes.io/name: tenure
