# Cluster API BYOH makes one K8sInstallerConfig from this for each ByoMachine whose installerRef names it.
apiVersion: installer.tenure.dev/v1alpha1
kind: K8sInstallerConfigTemplate
metadata:
  name: workers
spec:
  template:
    spec:
      mirror: https://files.example.com/kubernetes
      registryMirrors:
      - registry: registry.k8s.io
        endpoints: [https://registry.example.com]
