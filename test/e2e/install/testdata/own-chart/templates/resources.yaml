apiVersion: cleanup.tenure.dev/v1alpha1
kind: CleanupPolicy
metadata:
  name: own
spec:
  {{- if .Values.explicit }}
  schedule: "7 3 * * *"
  {{- end }}
  match:
    any: [{resources: {kinds: [ConfigMap], names: [absent]}}]
---
apiVersion: installer.tenure.dev/v1alpha1
kind: AgentConfig
metadata:
  name: own
spec:
  image: localhost/tools
  {{- if .Values.explicit }}
  ttlSecondsAfterFinished: 42
  {{- end }}
