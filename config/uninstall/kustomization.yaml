# A Job that waits until the manager has stopped, and then removes Tenure's finalizer from its resources.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- rbac.yaml
- job.yaml
