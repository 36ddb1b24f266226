# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-marks
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - apiGroups:
      - '*'
      apiVersions:
      - '*'
      operations:
      - UPDATE
      resources:
      - '*/*'
      scope: '*'
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - bindings
      - pods/binding
      scope: '*'
  validations:
  - expression: |-
      !('tenure.dev/ttl' in variables.labels) ||
      variables.labels[?'tenure.dev/ttl'] == variables.oldLabels[?'tenure.dev/ttl'] &&
        (!('tenure.dev/expires' in variables.annotations) ||
          variables.annotations[?'tenure.dev/expires'] == variables.oldAnnotations[?'tenure.dev/expires']) ||
      variables.mayDelete
    message: 'metadata.labels[tenure.dev/ttl]: a TTL deletes the object; to set or
      change it you need the verb "delete" on the object'
    reason: Forbidden
  - expression: |-
      !('tenure.dev/owner' in variables.labels && 'tenure.dev/owner-reference' in variables.annotations) ||
      variables.labels[?'tenure.dev/owner'] == variables.oldLabels[?'tenure.dev/owner'] &&
        variables.annotations[?'tenure.dev/owner-reference'] == variables.oldAnnotations[?'tenure.dev/owner-reference'] ||
      variables.mayDelete
    message: 'metadata.labels[tenure.dev/owner]: an owner may delete the object; to
      mark it as owned you need the verb "delete" on the object'
    reason: Forbidden
  - expression: |-
      [[variables.oldLabels, variables.labels], [variables.oldAnnotations, variables.annotations]].all(marks,
        marks[0][?'tenure.dev/keep'].orValue('false').lowerAscii() == 'false' ||
        marks[1][?'tenure.dev/keep'].orValue('false').lowerAscii() != 'false') ||
      variables.mayDelete
    message: 'metadata.labels[tenure.dev/keep]: it protects the object from deletion;
      to take it away you need the verb "delete" on the object'
    reason: Forbidden
  variables:
  - expression: object.metadata.?labels.orValue({})
    name: labels
  - expression: object.metadata.?annotations.orValue({})
    name: annotations
  - expression: 'oldObject == null ? {} : oldObject.metadata.?labels.orValue({})'
    name: oldLabels
  - expression: 'oldObject == null ? {} : oldObject.metadata.?annotations.orValue({})'
    name: oldAnnotations
  - expression: |-
      authorizer.group(request.resource.group).resource(request.resource.resource)
        .namespace(request.?namespace.orValue('')).name(request.?name.orValue('')).check('delete').allowed()
    name: mayDelete
