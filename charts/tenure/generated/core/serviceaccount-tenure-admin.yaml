# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: v1
automountServiceAccountToken: false
kind: ServiceAccount
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-admin
  namespace: tenure-system
