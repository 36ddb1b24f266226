# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-byoh
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tenure-byoh
subjects:
- kind: ServiceAccount
  name: byoh-controller-manager
  namespace: byoh-system
