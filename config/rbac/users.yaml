# Roles for people. Kubernetes adds `view` to `edit`, and `edit` to `admin`.
# No role writes status. Editors get no cluster-scoped kind, as `edit` has none of Kubernetes' own.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenure-cleanup-viewer
  labels:
    tenure.dev/installation: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [cleanup.tenure.dev]
  resources: [cleanuppolicies, clustercleanuppolicies]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenure-cleanup-editor
  labels:
    tenure.dev/installation: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [cleanup.tenure.dev]
  resources: [cleanuppolicies]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenure-gittrack-viewer
  labels:
    tenure.dev/installation: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [gittrack.tenure.dev]
  resources: [gittracks, clustergittracks]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenure-gittrack-editor
  labels:
    tenure.dev/installation: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [gittrack.tenure.dev]
  resources: [gittracks]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenure-installer-viewer
  labels:
    tenure.dev/installation: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [installer.tenure.dev]
  resources: [agentactions, agentconfigs, distributions, k8sinstallerconfigs, k8sinstallerconfigtemplates]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenure-installer-editor
  labels:
    tenure.dev/installation: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [installer.tenure.dev]
  resources: [agentactions, agentconfigs, distributions, k8sinstallerconfigs, k8sinstallerconfigtemplates]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
