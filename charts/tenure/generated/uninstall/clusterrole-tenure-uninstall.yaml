# Made from config/uninstall by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-uninstall
rules:
- apiGroups:
  - cleanup.tenure.dev
  resources:
  - cleanuppolicies
  - clustercleanuppolicies
  verbs:
  - list
  - patch
- apiGroups:
  - gittrack.tenure.dev
  resources:
  - gittracks
  - clustergittracks
  verbs:
  - list
  - patch
- apiGroups:
  - installer.tenure.dev
  resources:
  - agentactions
  - agentconfigs
  - distributions
  - k8sinstallerconfigs
  - k8sinstallerconfigtemplates
  verbs:
  - list
  - patch
