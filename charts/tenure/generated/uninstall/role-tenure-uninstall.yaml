# Made from config/uninstall by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-uninstall
  namespace: tenure-system
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - tenure
  resources:
  - leases
  verbs:
  - delete
