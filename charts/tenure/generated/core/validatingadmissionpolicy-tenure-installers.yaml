# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-installers
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: |-
      oldObject == null || object.?spec != oldObject.?spec ||
      [object, oldObject].exists(o, o.metadata.?annotations.orValue({}).exists(key,
        (key.startsWith('tenure.dev/') || key == 'byoh.infrastructure.cluster.x-k8s.io/k8sversion') &&
        object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key] &&
        (key in ['tenure.dev/run', 'tenure.dev/approve'] ||
          !authorizer.group(request.resource.group).resource(request.resource.resource).subresource('status')
            .namespace(request.?namespace.orValue('')).check('update').allowed())))
    name: steers-the-operator
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - apiGroups:
      - installer.tenure.dev
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - agentactions
      - agentconfigs
      - k8sinstallerconfigs
      - k8sinstallerconfigtemplates
      scope: '*'
  validations:
  - expression: '!variables.agent || authorizer.group(''batch'').resource(''jobs'').namespace(request.namespace).check(''create'').allowed()'
    messageExpression: '''spec: an '' + request.kind.kind + '' decides what a Job
      runs; you need the verb "create" on jobs in namespace '' + request.namespace'
    reason: Forbidden
  - expression: variables.agent || authorizer.group('').resource('secrets').namespace(request.namespace).check('create').allowed()
    messageExpression: '''spec: a '' + request.kind.kind + '' decides what a Secret
      holds; you need the verb "create" on secrets in namespace '' + request.namespace'
    reason: Forbidden
  - expression: object.metadata.?annotations[?'tenure.dev/run'].orValue('').size()
      <= 256
    message: 'metadata.annotations[tenure.dev/run]: longer than 256 characters; a
      timestamp is enough'
  variables:
  - expression: request.resource.resource.startsWith('agent')
    name: agent
