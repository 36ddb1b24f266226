# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-leader-election
  namespace: tenure-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tenure-leader-election
subjects:
- kind: ServiceAccount
  name: tenure
  namespace: tenure-system
