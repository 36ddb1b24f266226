{{/* Names are fixed: a cluster has one Tenure, whatever the release or the alias is called. */}}

{{- define "tenure.namespace" -}}
{{- .Values.namespaceOverride | default .Release.Namespace -}}
{{- end -}}

{{- define "tenure.labels" -}}
tenure.dev/installation: "true"
app.kubernetes.io/name: tenure
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The metadata of a namespaced object. Takes (list $ NAME). */}}
{{- define "tenure.metadata" -}}
name: {{ last . }}
namespace: {{ include "tenure.namespace" (first .) | quote }}
labels: {{- include "tenure.labels" (first .) | nindent 2 }}
{{- end -}}

{{/* The groups that are on or off, joined by commas. Takes (list $ BOOLEAN). */}}
{{- define "tenure.groups" -}}
{{- $names := list -}}
{{- range $name, $on := (first .).Values.groups -}}
  {{- if eq $on (last $) -}}{{- $names = append $names $name -}}{{- end -}}
{{- end -}}
{{- join "," $names -}}
{{- end -}}

{{/* A file under generated/, as JSON, with this release's names and labels. Takes (list $ PATH). */}}
{{- define "tenure.generated" -}}
{{- $root := first . -}}
{{- $object := $root.Files.Get (last .) | fromYaml | toJson
  | replace "tenure-admin" $root.Values.adminAccount.name
  | replace "tenure-system" (include "tenure.namespace" $root)
  | fromJson -}}
{{- $_ := merge $object.metadata (dict "labels" (include "tenure.labels" $root | fromYaml)) -}}
{{- toJson $object -}}
{{- end -}}

{{/* What the manager's pods and the uninstall step's have in common. */}}
{{- define "tenure.pod" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
{{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- with $value }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "tenure.container" -}}
{{- $image := .Values.image -}}
image: {{ printf "%s:%s%s" $image.repository ($image.tag | default .Chart.AppVersion) (empty $image.digest | ternary "" (print "@" $image.digest)) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
resources: {{- toYaml (.Values.resources | default dict) | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}
