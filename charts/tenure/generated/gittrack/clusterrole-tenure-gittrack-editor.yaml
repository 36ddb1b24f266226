# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    tenure.dev/installation: "true"
  name: tenure-gittrack-editor
rules:
- apiGroups:
  - gittrack.tenure.dev
  resources:
  - gittracks
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
