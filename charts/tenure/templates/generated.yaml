{{- /* Renders generated/, which `make generate` copies from config/, with one folder for each switch. */ -}}
{{- $on := merge (dict
  "core" true
  "certificates" (not .Values.certManager.enabled)
  "byoh" (and .Values.byoh.enabled .Values.groups.installer)
) .Values.groups }}
{{- range $path, $_ := .Files.Glob "generated/*/*.yaml" }}
{{- if get $on (dir $path | base) }}
  {{- $object := include "tenure.generated" (list $ $path) | fromJson }}
  {{- $annotations := dict }}

  {{- /* The policies guard the objects that the CRDs hold, so both outlive the release. */}}
  {{- if or (eq $object.kind "CustomResourceDefinition") (hasPrefix "ValidatingAdmissionPolicy" $object.kind) }}
    {{- $_ := set $annotations "helm.sh/resource-policy" "keep" }}
  {{- end }}

  {{- if and (hasSuffix "WebhookConfiguration" $object.kind) $.Values.certManager.enabled }}
    {{- $_ := set $annotations "cert-manager.io/inject-ca-from" (print (include "tenure.namespace" $) "/tenure-webhook") }}
  {{- end }}

  {{- if not $.Values.rbac.aggregate }}
    {{- range list "view" "edit" }}
      {{- $_ := unset $object.metadata.labels (print "rbac.authorization.k8s.io/aggregate-to-" .) }}
    {{- end }}
  {{- end }}

  {{- if eq $path "generated/byoh/clusterrolebinding-tenure-byoh.yaml" }}
    {{- $_ := mergeOverwrite (first $object.subjects) $.Values.byoh.serviceAccount }}
  {{- end }}

  {{- /* A binding's role cannot change, so another role gets another binding. */}}
  {{- if eq $path "generated/core/clusterrolebinding-tenure-admin.yaml" }}
    {{- $role := $.Values.adminAccount.clusterRole }}
    {{- $_ := set $object.metadata "name" (eq $role $object.roleRef.name | ternary "tenure-admin" (print "tenure-admin:" $role)) }}
    {{- $_ := set $object.roleRef "name" $role }}
    {{- if not $role }}{{ continue }}{{ end }}
  {{- end }}

  {{- with $annotations }}{{ $_ := merge $object.metadata (dict "annotations" .) }}{{ end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
