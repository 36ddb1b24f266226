# These policies check authors inside the API server, so they hold while the operator is down or uninstalled.
# They stay for as long as the CRDs do, and no reconciler works while one is missing.
# Their defaults are spelled out, or a server-side apply by another manager would conflict with the stored ones.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- accounts.yaml
- installers.yaml
- marks.yaml
