# Keeps objects in any namespace, and cluster-scoped ones, equal to a private repository.
apiVersion: gittrack.tenure.dev/v1alpha1
kind: ClusterGitTrack
metadata:
  name: platform
spec:
  repository: git@git.example.com:platform/clusters.git
  subPath: eu-1
  exclude: [tests]
  deployKey:
    secretName: platform-deploy-key
    secretNamespace: tenure-system
  interval: 5m
  maxDeletions: 20%
  ignoreFields:
  - kind: ValidatingWebhookConfiguration
    paths: [/webhooks/*/clientConfig/caBundle]
