# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-cleanup
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: tenure-webhook
      namespace: tenure-system
      path: /validate-cleanuppolicy
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != "UPDATE" || object.?spec != oldObject.?spec ||
      object.exists(key, !(key in ["apiVersion", "kind", "metadata", "spec", "status"]))
    name: spec-changes
  name: cleanuppolicies.cleanup.tenure.dev
  rules:
  - apiGroups:
    - cleanup.tenure.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - cleanuppolicies
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: tenure-webhook
      namespace: tenure-system
      path: /validate-clustercleanuppolicy
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != "UPDATE" || object.?spec != oldObject.?spec ||
      object.exists(key, !(key in ["apiVersion", "kind", "metadata", "spec", "status"]))
    name: spec-changes
  name: clustercleanuppolicies.cleanup.tenure.dev
  rules:
  - apiGroups:
    - cleanup.tenure.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - clustercleanuppolicies
  sideEffects: None
