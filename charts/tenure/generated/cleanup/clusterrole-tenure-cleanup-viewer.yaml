# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    tenure.dev/installation: "true"
  name: tenure-cleanup-viewer
rules:
- apiGroups:
  - cleanup.tenure.dev
  resources:
  - cleanuppolicies
  - clustercleanuppolicies
  verbs:
  - get
  - list
  - watch
