{{- if .Values.certManager.enabled }}
{{- if not .Values.certManager.issuerRef }}
{{/* A self-signed certificate would be a new CA at each renewal, so a long-lived CA stands between. */}}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "tenure.metadata" (list . "tenure-self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "tenure.metadata" (list . "tenure-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: tenure-ca
  duration: 87600h
  privateKey: {rotationPolicy: Never}
  issuerRef: {name: tenure-self-signed}
  secretName: tenure-ca
  secretTemplate:
    labels: {tenure.dev/installation: "true"}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "tenure.metadata" (list . "tenure-ca") | nindent 2 }}
spec:
  ca: {secretName: tenure-ca}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "tenure.metadata" (list . "tenure-webhook") | nindent 2 }}
spec:
  dnsNames: [tenure-webhook.{{ include "tenure.namespace" . }}.svc]
  issuerRef: {{ .Values.certManager.issuerRef | default (dict "name" "tenure-ca") | toJson }}
  secretName: tenure-webhook-cert-manager
  secretTemplate:
    labels: {tenure.dev/installation: "true"}
{{- end }}
