# Made from config/uninstall by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-uninstall
  namespace: tenure-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tenure-uninstall
subjects:
- kind: ServiceAccount
  name: tenure-uninstall
  namespace: tenure-system
