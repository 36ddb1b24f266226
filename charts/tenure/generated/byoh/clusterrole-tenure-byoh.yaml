# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-byoh
rules:
- apiGroups:
  - installer.tenure.dev
  resources:
  - k8sinstallerconfigtemplates
  verbs:
  - get
- apiGroups:
  - installer.tenure.dev
  resources:
  - k8sinstallerconfigs
  verbs:
  - get
  - create
