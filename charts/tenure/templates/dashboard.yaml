{{- if .Values.metrics.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "tenure.monitoring" (list . "tenure-dashboard" .Values.metrics.dashboard.labels) | nindent 2 }}
data:
  tenure.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
