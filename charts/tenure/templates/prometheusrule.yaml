{{- if .Values.metrics.rules.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "tenure.monitoring" (list . "tenure" .Values.metrics.rules.labels) | nindent 2 }}
spec: {{- .Files.Get "monitoring/rules.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
