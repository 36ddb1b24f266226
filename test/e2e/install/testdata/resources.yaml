# One resource of each kind. NAME, SERVER and BUSYBOX are filled in.
apiVersion: gittrack.tenure.dev/v1alpha1
kind: GitTrack
metadata: {name: NAME, namespace: NAME}
spec: {repository: SERVER/NAME, subPath: app}
---
apiVersion: gittrack.tenure.dev/v1alpha1
kind: ClusterGitTrack
metadata: {name: NAME, labels: {world: NAME}}
spec: {repository: SERVER/NAME, subPath: cluster}
---
apiVersion: cleanup.tenure.dev/v1alpha1
kind: CleanupPolicy
metadata: {name: NAME, namespace: NAME}
spec:
  schedule: "@every 20s"
  match:
    any: [{resources: {kinds: [ConfigMap], names: [bait]}}]
---
apiVersion: cleanup.tenure.dev/v1alpha1
kind: ClusterCleanupPolicy
metadata: {name: NAME, labels: {world: NAME}}
spec:
  timeZone: Europe/Paris # The image has no zone files.
  match:
    any: [{resources: {kinds: [ConfigMap], namespaces: [NAME], names: [absent]}}]
---
apiVersion: installer.tenure.dev/v1alpha1
kind: K8sInstallerConfig
metadata: {name: NAME, namespace: NAME}
spec:
  kubernetesVersion: v1.34.3
  host: {osImage: Ubuntu 24.04.1 LTS, architecture: amd64}
---
apiVersion: installer.tenure.dev/v1alpha1
kind: K8sInstallerConfigTemplate
metadata: {name: NAME, namespace: NAME}
spec:
  template: {spec: {}}
---
apiVersion: installer.tenure.dev/v1alpha1
kind: AgentConfig
metadata: {name: NAME, namespace: NAME}
spec: {image: BUSYBOX}
---
# Its Job goes at once, so only its own record keeps it from running again.
apiVersion: installer.tenure.dev/v1alpha1
kind: AgentAction
metadata: {name: NAME, namespace: NAME}
spec:
  agentConfig: {name: NAME}
  command: [wget, -q, -O, "-", SERVER/ran]
  ttlSecondsAfterFinished: 0
---
apiVersion: installer.tenure.dev/v1alpha1
kind: Distribution
metadata: {name: NAME, namespace: NAME}
spec:
  targetNamespaces: [NAME-copies]
  secrets: [{name: shared}]
