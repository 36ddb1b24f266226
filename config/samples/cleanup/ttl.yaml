# Goes two hours after Tenure first sees the label. The annotation tenure.dev/expires then shows when.
apiVersion: v1
kind: ConfigMap
metadata:
  name: scratch
  labels:
    tenure.dev/ttl: 2h
data:
  note: temporary
