# Every namespace with the label monitored=true, and the namespace billing, gets the monitor's token and
# endpoints, and lets the monitor look at it.
apiVersion: v1
kind: Namespace
metadata:
  name: monitoring
---
apiVersion: v1
kind: Namespace
metadata:
  name: billing
---
apiVersion: v1
kind: Secret
metadata:
  name: monitor-token
  namespace: monitoring
stringData:
  token: only-an-example
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: monitor-endpoints
  namespace: monitoring
data:
  collector: https://collector.monitoring.svc:4317
---
apiVersion: installer.tenure.dev/v1alpha1
kind: Distribution
metadata:
  name: monitor
  namespace: monitoring
spec:
  targetNamespaces: [billing]
  namespaceSelector:
    matchLabels: {monitored: "true"}
  secrets:
  - name: monitor-token
  configMaps:
  - name: monitor-endpoints
  roleBindings:
  - name: monitor
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
    subjects:
    - {kind: ServiceAccount, name: monitor, namespace: monitoring}
