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
---
# For the rights that the core needs only in its own namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenure-core
  namespace: tenure-system
  labels:
    tenure.dev/installation: "true"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tenure-core
subjects:
- kind: ServiceAccount
  name: tenure
  namespace: tenure-system
