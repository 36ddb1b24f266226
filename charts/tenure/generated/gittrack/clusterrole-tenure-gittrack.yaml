# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-gittrack
rules:
- apiGroups:
  - gittrack.tenure.dev
  resources:
  - clustergittracks
  - gittracks
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - gittrack.tenure.dev
  resources:
  - clustergittracks/status
  - gittracks/status
  verbs:
  - update
