{{- /* Finalizers that no manager will remove must go: all of them after an uninstall, and a group's when it is off. */ -}}
{{- $off := include "tenure.groups" (list . false) }}
{{- $jobs := dict "post-delete" (dict "name" "tenure-uninstall" "groups" (keys .Values.groups | sortAlpha | join ",")) }}
{{- if $off }}
  {{- $_ := set $jobs "post-upgrade,post-rollback" (dict "name" "tenure-uninstall-groups" "groups" $off) }}
{{- end }}
{{- $cleanup := "before-hook-creation,hook-succeeded" }}

{{- range $path, $_ := .Files.Glob "generated/uninstall/*.yaml" }}
  {{- $object := include "tenure.generated" (list $ $path) | fromJson }}
  {{- $_ := set $object.metadata "annotations" (dict
    "helm.sh/hook" (keys $jobs | sortAlpha | join ",")
    "helm.sh/hook-weight" "-1"
    "helm.sh/hook-delete-policy" $cleanup
  ) }}
---
{{ toYaml $object }}
{{- end }}

{{- range $hook, $job := $jobs }}
---
apiVersion: batch/v1
kind: Job
metadata: {{- include "tenure.metadata" (list $ $job.name) | nindent 2 }}
  annotations:
    helm.sh/hook: {{ $hook }}
    helm.sh/hook-delete-policy: {{ $cleanup }}
spec:
  backoffLimit: 2
  template:
    metadata:
      {{- $labels := dict "app.kubernetes.io/name" "tenure-uninstall" "tenure.dev/installation" "true" }}
      labels: {{- merge $labels ($.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with $.Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: tenure-uninstall
      restartPolicy: Never
      {{- include "tenure.pod" $ | nindent 6 }}
      containers:
        - name: uninstall
          {{- include "tenure.container" $ | nindent 10 }}
          args:
            - uninstall
            - --namespace=$(POD_NAMESPACE)
            - --groups={{ $job.groups }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
{{- end }}
