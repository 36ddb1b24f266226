# What the operator needs to make and rotate its webhooks' certificate, beyond reading. With --webhook-cert-dir
# it needs none of this.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenure-certificates
  labels: {tenure.dev/installation: "true"}
rules:
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [tenure-cleanup, tenure-gittrack, tenure-installer]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tenure-certificates
  labels: {tenure.dev/installation: "true"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tenure-certificates}
subjects:
- {kind: ServiceAccount, name: tenure, namespace: tenure-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tenure-certificates
  namespace: tenure-system
  labels: {tenure.dev/installation: "true"}
rules:
# RBAC cannot limit create to a name.
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
# Where the API server guards owner references, as on OpenShift, adding one takes the right to delete.
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [tenure-webhook-tls]
  verbs: [update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenure-certificates
  namespace: tenure-system
  labels: {tenure.dev/installation: "true"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tenure-certificates}
subjects:
- {kind: ServiceAccount, name: tenure, namespace: tenure-system}
