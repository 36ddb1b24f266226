# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-core
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tenure-core
subjects:
- kind: ServiceAccount
  name: tenure
  namespace: tenure-system
