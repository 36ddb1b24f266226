{{- $groups := include "tenure.groups" (list . true) | required "groups: turn on at least one of installer, gittrack and cleanup" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "tenure.metadata" (list . "tenure") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  minReadySeconds: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: tenure
  template:
    metadata:
      {{- $labels := include "tenure.labels" . | fromYaml }}
      {{- range splitList "," $groups }}
      {{- $_ := set $labels (print . ".tenure.dev/served") "true" }}
      {{- end }}
      labels: {{- merge $labels (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: tenure
      {{- include "tenure.pod" . | nindent 6 }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- $ours := dict "labelSelector" (dict "matchLabels" (dict "app.kubernetes.io/name" "tenure")) "matchLabelKeys" (list "pod-template-hash") }}
        {{- range . }}
        - {{ hasKey . "labelSelector" | ternary . (merge (deepCopy .) $ours) | toJson }}
        {{- end }}
      {{- end }}
      containers:
        - name: manager
          {{- include "tenure.container" . | nindent 10 }}
          args:
            - --namespace=$(POD_NAMESPACE)
            - --admin-account={{ .Values.adminAccount.name }}
            - --groups={{ $groups }}
            - --shutdown-delay=5s
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:{{ .Values.metrics.port }}
            - --webhook-bind-address=:{{ .Values.webhook.port }}
            - --concurrency={{ int64 .Values.concurrency }}
            - --log-level={{ .Values.logLevel }}
            - --default-ttl-seconds-after-finished={{ int64 .Values.defaults.ttlSecondsAfterFinished }}
            - --default-ttl-seconds-after-failure={{ int64 .Values.defaults.ttlSecondsAfterFailure }}
            {{- if .Values.groups.gittrack }}
            - --default-ownership-mode={{ .Values.defaults.ownershipMode }}
            {{- end }}
            {{- with .Values.defaults.schedule }}
            - {{ print "--default-cleanup-schedule=" . | quote }}
            {{- end }}
            {{- with .Values.protectedNamespaces }}
            - --protected-namespaces={{ join "," . }}
            {{- end }}
            {{- if .Values.certManager.enabled }}
            - --webhook-cert-dir=/certificate
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: webhook, containerPort: {{ .Values.webhook.port }}}
            - {name: metrics, containerPort: {{ .Values.metrics.port }}}
            - {name: health, containerPort: 8081}
          startupProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 10
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.certManager.enabled }}
            - {name: certificate, mountPath: /certificate, readOnly: true}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- if .Values.certManager.enabled }}
        - {name: certificate, secret: {secretName: tenure-webhook-cert-manager}}
        {{- end }}
