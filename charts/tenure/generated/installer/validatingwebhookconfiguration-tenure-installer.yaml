# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-installer
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: tenure-webhook
      namespace: tenure-system
      path: /validate-installer-tenure-dev-v1alpha1-agentaction
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != "UPDATE" || object.?spec != oldObject.?spec ||
      object.exists(key, !(key in ["apiVersion", "kind", "metadata", "spec", "status"]))
    name: spec-changes
  name: agentactions.installer.tenure.dev
  rules:
  - apiGroups:
    - installer.tenure.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - agentactions
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: tenure-webhook
      namespace: tenure-system
      path: /validate-installer-tenure-dev-v1alpha1-agentconfig
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != "UPDATE" || object.?spec != oldObject.?spec ||
      object.exists(key, !(key in ["apiVersion", "kind", "metadata", "spec", "status"]))
    name: spec-changes
  name: agentconfigs.installer.tenure.dev
  rules:
  - apiGroups:
    - installer.tenure.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - agentconfigs
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: tenure-webhook
      namespace: tenure-system
      path: /validate-installer-tenure-dev-v1alpha1-distribution
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != "UPDATE" || object.?spec != oldObject.?spec ||
      object.exists(key, !(key in ["apiVersion", "kind", "metadata", "spec", "status"]))
    name: spec-changes
  name: distributions.installer.tenure.dev
  rules:
  - apiGroups:
    - installer.tenure.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - distributions
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: tenure-webhook
      namespace: tenure-system
      path: /validate-installer-tenure-dev-v1alpha1-k8sinstallerconfig
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != "UPDATE" || object.?spec != oldObject.?spec ||
      object.exists(key, !(key in ["apiVersion", "kind", "metadata", "spec", "status"]))
    name: spec-changes
  name: k8sinstallerconfigs.installer.tenure.dev
  rules:
  - apiGroups:
    - installer.tenure.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - k8sinstallerconfigs
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: tenure-webhook
      namespace: tenure-system
      path: /validate-installer-tenure-dev-v1alpha1-k8sinstallerconfigtemplate
  failurePolicy: Fail
  matchConditions:
  - expression: request.operation != "UPDATE" || object.?spec != oldObject.?spec ||
      object.exists(key, !(key in ["apiVersion", "kind", "metadata", "spec", "status"]))
    name: spec-changes
  name: k8sinstallerconfigtemplates.installer.tenure.dev
  rules:
  - apiGroups:
    - installer.tenure.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - k8sinstallerconfigtemplates
  sideEffects: None
