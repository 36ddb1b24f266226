# Made by `make generate`. DO NOT EDIT.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/cleanup.tenure.dev_cleanuppolicies.yaml
- bases/cleanup.tenure.dev_clustercleanuppolicies.yaml
- bases/gittrack.tenure.dev_clustergittracks.yaml
- bases/gittrack.tenure.dev_gittracks.yaml
- bases/installer.tenure.dev_agentactions.yaml
- bases/installer.tenure.dev_agentconfigs.yaml
- bases/installer.tenure.dev_distributions.yaml
- bases/installer.tenure.dev_k8sinstallerconfigs.yaml
- bases/installer.tenure.dev_k8sinstallerconfigtemplates.yaml
