# Yields the Secret edge-1, with scripts that install Kubernetes' programs on this host and remove them again.
apiVersion: installer.tenure.dev/v1alpha1
kind: K8sInstallerConfig
metadata:
  name: edge-1
spec:
  kubernetesVersion: v1.34.3
  host:
    osImage: Ubuntu 24.04.1 LTS
    architecture: amd64
