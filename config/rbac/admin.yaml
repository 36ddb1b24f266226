# The account that the operator impersonates for a resource that names none, which only an admin may write.
# No pod runs as it.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tenure-admin
  namespace: tenure-system
  labels:
    tenure.dev/installation: "true"
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tenure-admin
  labels:
    tenure.dev/installation: "true"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-admin
subjects:
- kind: ServiceAccount
  name: tenure-admin
  namespace: tenure-system
