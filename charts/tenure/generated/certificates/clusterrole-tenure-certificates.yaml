# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-certificates
rules:
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - tenure-cleanup
  - tenure-gittrack
  - tenure-installer
  resources:
  - mutatingwebhookconfigurations
  - validatingwebhookconfigurations
  verbs:
  - patch
