{{- with .Values.metrics.serviceMonitor }}
{{- if .enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "tenure.metadata" (list $ "tenure-metrics") | nindent 2 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: tenure
  ports:
    - {name: metrics, port: {{ $.Values.metrics.port }}, targetPort: metrics}
---
{{- /* Each pod signs its own certificate, so the token that it is sent must be good for nothing but the metrics. */}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "tenure.metadata" (list $ "tenure-metrics") | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "tenure.metadata" (list $ "tenure-metrics") | nindent 2 }}
  annotations:
    kubernetes.io/service-account.name: tenure-metrics
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenure-metrics
  labels: {{- include "tenure.labels" $ | nindent 4 }}
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tenure-metrics
  labels: {{- include "tenure.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tenure-metrics}
subjects:
  - {kind: ServiceAccount, name: tenure-metrics, namespace: {{ include "tenure.namespace" $ | quote }}}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "tenure.monitoring" (list $ "tenure" .labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: tenure, app.kubernetes.io/component: metrics}
  endpoints:
    - port: metrics
      scheme: https
      tlsConfig: {insecureSkipVerify: true}
      authorization:
        credentials: {name: tenure-metrics, key: token}
{{- end }}
{{- end }}
