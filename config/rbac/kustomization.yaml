apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- account.yaml
- admin.yaml
- byoh.yaml
- certificates.yaml
- cleanup/binding.yaml
- cleanup/role.yaml
- core/binding.yaml
- core/role.yaml
- gittrack/binding.yaml
- installer/binding.yaml
- installer/role.yaml
- leader-election.yaml
- users.yaml
