# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-gittrack
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: tenure-webhook
      namespace: tenure-system
      path: /validate-clustergittrack
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != "UPDATE" || object.?spec != oldObject.?spec ||
      object.exists(key, !(key in ["apiVersion", "kind", "metadata", "spec", "status"]))
    name: spec-changes
  name: clustergittracks.gittrack.tenure.dev
  rules:
  - apiGroups:
    - gittrack.tenure.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - clustergittracks
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: tenure-webhook
      namespace: tenure-system
      path: /validate-gittrack
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != "UPDATE" || object.?spec != oldObject.?spec ||
      object.exists(key, !(key in ["apiVersion", "kind", "metadata", "spec", "status"]))
    name: spec-changes
  name: gittracks.gittrack.tenure.dev
  rules:
  - apiGroups:
    - gittrack.tenure.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - gittracks
  sideEffects: None
