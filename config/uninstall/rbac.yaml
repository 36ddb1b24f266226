apiVersion: v1
kind: ServiceAccount
metadata:
  name: tenure-uninstall
  namespace: tenure-system
  labels: {tenure.dev/installation: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenure-uninstall
  labels: {tenure.dev/installation: "true"}
rules:
- apiGroups: [cleanup.tenure.dev]
  resources: [cleanuppolicies, clustercleanuppolicies]
  verbs: [list, patch]
- apiGroups: [gittrack.tenure.dev]
  resources: [gittracks, clustergittracks]
  verbs: [list, patch]
- apiGroups: [installer.tenure.dev]
  resources: [agentactions, agentconfigs, distributions, k8sinstallerconfigs, k8sinstallerconfigtemplates]
  verbs: [list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tenure-uninstall
  labels: {tenure.dev/installation: "true"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tenure-uninstall}
subjects:
- {kind: ServiceAccount, name: tenure-uninstall, namespace: tenure-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tenure-uninstall
  namespace: tenure-system
  labels: {tenure.dev/installation: "true"}
rules:
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [tenure]
  verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenure-uninstall
  namespace: tenure-system
  labels: {tenure.dev/installation: "true"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tenure-uninstall}
subjects:
- {kind: ServiceAccount, name: tenure-uninstall, namespace: tenure-system}
