# Made by `make generate`. DO NOT EDIT.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- account.yaml
- admin.yaml
- byoh.yaml
- certificates.yaml
- cleanup
- core
- gittrack
- installer
- leader-election.yaml
- users.yaml
