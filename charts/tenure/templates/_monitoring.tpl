{{/* The metadata of an object that a monitoring stack finds by its labels. Takes (list $ NAME LABELS). */}}
{{- define "tenure.monitoring" -}}
{{- $metadata := include "tenure.metadata" (initial .) | fromYaml -}}
{{- merge $metadata (dict "labels" (last . | default dict)) | toYaml -}}
{{- end -}}
