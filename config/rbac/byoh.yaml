# Cluster API BYOH reads the template that a machine names, and makes a config from it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenure-byoh
  labels: {tenure.dev/installation: "true"}
rules:
- apiGroups: [installer.tenure.dev]
  resources: [k8sinstallerconfigtemplates]
  verbs: [get]
- apiGroups: [installer.tenure.dev]
  resources: [k8sinstallerconfigs]
  verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tenure-byoh
  labels: {tenure.dev/installation: "true"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tenure-byoh}
subjects:
- {kind: ServiceAccount, name: byoh-controller-manager, namespace: byoh-system}
