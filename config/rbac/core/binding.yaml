apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tenure-core
  labels:
    tenure.dev/installation: "true"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tenure-core
subjects:
- kind: ServiceAccount
  name: tenure
  namespace: tenure-system
