# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-installer
rules:
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  - secrets
  verbs:
  - create
  - delete
  - patch
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - create
  - delete
  - patch
- apiGroups:
  - installer.tenure.dev
  resources:
  - agentactions
  - distributions
  - k8sinstallerconfigs
  verbs:
  - patch
- apiGroups:
  - installer.tenure.dev
  resources:
  - agentactions/finalizers
  - agentactions/status
  - distributions/status
  - k8sinstallerconfigs/finalizers
  - k8sinstallerconfigs/status
  verbs:
  - update
