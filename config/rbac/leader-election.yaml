apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tenure-leader-election
  namespace: tenure-system
  labels:
    tenure.dev/installation: "true"
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [tenure]
  verbs: [get, update]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenure-leader-election
  namespace: tenure-system
  labels:
    tenure.dev/installation: "true"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tenure-leader-election
subjects:
- kind: ServiceAccount
  name: tenure
  namespace: tenure-system
