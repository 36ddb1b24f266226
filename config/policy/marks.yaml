# A mark can get an object deleted with the operator's rights, so changing one takes the right to delete it.
# The bindings select by label, so the policy costs nothing on objects that have no mark.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tenure-marks
  labels: {tenure.dev/installation: "true"}
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - apiGroups: ["*"]
      apiVersions: ["*"]
      resources: ["*/*"]
      operations: [UPDATE]
      scope: "*"
    # Binding a pod to a node copies metadata onto it.
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [bindings, pods/binding]
      operations: [CREATE]
      scope: "*"
  variables:
  - name: labels
    expression: object.metadata.?labels.orValue({})
  - name: annotations
    expression: object.metadata.?annotations.orValue({})
  - name: oldLabels
    expression: "oldObject == null ? {} : oldObject.metadata.?labels.orValue({})"
  - name: oldAnnotations
    expression: "oldObject == null ? {} : oldObject.metadata.?annotations.orValue({})"
  - name: mayDelete
    expression: |-
      authorizer.group(request.resource.group).resource(request.resource.resource)
        .namespace(request.?namespace.orValue('')).name(request.?name.orValue('')).check('delete').allowed()
  validations:
  # Removing the expiry only starts the TTL again.
  - expression: |-
      !('tenure.dev/ttl' in variables.labels) ||
      variables.labels[?'tenure.dev/ttl'] == variables.oldLabels[?'tenure.dev/ttl'] &&
        (!('tenure.dev/expires' in variables.annotations) ||
          variables.annotations[?'tenure.dev/expires'] == variables.oldAnnotations[?'tenure.dev/expires']) ||
      variables.mayDelete
    reason: Forbidden
    message: 'metadata.labels[tenure.dev/ttl]: a TTL deletes the object; to set or change it you need the verb "delete" on the object'
  - expression: |-
      !('tenure.dev/owner' in variables.labels && 'tenure.dev/owner-reference' in variables.annotations) ||
      variables.labels[?'tenure.dev/owner'] == variables.oldLabels[?'tenure.dev/owner'] &&
        variables.annotations[?'tenure.dev/owner-reference'] == variables.oldAnnotations[?'tenure.dev/owner-reference'] ||
      variables.mayDelete
    reason: Forbidden
    message: 'metadata.labels[tenure.dev/owner]: an owner may delete the object; to mark it as owned you need the verb "delete" on the object'
  - expression: |-
      [[variables.oldLabels, variables.labels], [variables.oldAnnotations, variables.annotations]].all(marks,
        marks[0][?'tenure.dev/keep'].orValue('false').lowerAscii() == 'false' ||
        marks[1][?'tenure.dev/keep'].orValue('false').lowerAscii() != 'false') ||
      variables.mayDelete
    reason: Forbidden
    message: 'metadata.labels[tenure.dev/keep]: it protects the object from deletion; to take it away you need the verb "delete" on the object'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tenure-marks-keep
  labels: {tenure.dev/installation: "true"}
spec:
  policyName: tenure-marks
  validationActions: [Deny]
  matchResources:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector:
      matchExpressions: [{key: tenure.dev/keep, operator: Exists}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tenure-marks-owner
  labels: {tenure.dev/installation: "true"}
spec:
  policyName: tenure-marks
  validationActions: [Deny]
  matchResources:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector:
      matchExpressions: [{key: tenure.dev/owner, operator: Exists}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tenure-marks-ttl
  labels: {tenure.dev/installation: "true"}
spec:
  policyName: tenure-marks
  validationActions: [Deny]
  matchResources:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector:
      matchExpressions: [{key: tenure.dev/ttl, operator: Exists}]
