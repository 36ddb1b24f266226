# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure
  namespace: tenure-system
