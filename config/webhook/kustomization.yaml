apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- cleanup/manifests.yaml
- installer/manifests.yaml
- service.yaml
