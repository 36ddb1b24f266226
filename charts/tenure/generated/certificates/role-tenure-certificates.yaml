# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-certificates
  namespace: tenure-system
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
- apiGroups:
  - ""
  resourceNames:
  - tenure-webhook-tls
  resources:
  - secrets
  verbs:
  - update
  - delete
