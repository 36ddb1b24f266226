# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-cleanup
rules:
- apiGroups:
  - cleanup.tenure.dev
  resources:
  - cleanuppolicies
  - clustercleanuppolicies
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - cleanup.tenure.dev
  resources:
  - cleanuppolicies/status
  - clustercleanuppolicies/status
  verbs:
  - update
