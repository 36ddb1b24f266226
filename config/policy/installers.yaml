# The operator makes Jobs and Secrets for these kinds with its own rights. Their author must have those rights too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tenure-installers
  labels: {tenure.dev/installation: "true"}
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - apiGroups: [installer.tenure.dev]
      apiVersions: ["*"]
      resources: [agentactions, agentconfigs, k8sinstallerconfigs, k8sinstallerconfigtemplates]
      operations: [CREATE, UPDATE]
      scope: "*"
  matchConditions:
  # Only what steers the operator is checked, so that anyone who may edit can still remove a finalizer.
  # Tenure's records steer it too, unless they come from someone who may write the status.
  - name: steers-the-operator
    expression: |-
      oldObject == null || object.?spec != oldObject.?spec ||
      [object, oldObject].exists(o, o.metadata.?annotations.orValue({}).exists(key,
        (key.startsWith('tenure.dev/') || key == 'byoh.infrastructure.cluster.x-k8s.io/k8sversion') &&
        object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key] &&
        (key in ['tenure.dev/run', 'tenure.dev/approve'] ||
          !authorizer.group(request.resource.group).resource(request.resource.resource).subresource('status')
            .namespace(request.?namespace.orValue('')).check('update').allowed())))
  variables:
  - name: agent
    expression: request.resource.resource.startsWith('agent')
  validations:
  - expression: "!variables.agent || authorizer.group('batch').resource('jobs').namespace(request.namespace).check('create').allowed()"
    reason: Forbidden
    messageExpression: |-
      'spec: an ' + request.kind.kind + ' decides what a Job runs; you need the verb "create" on jobs in namespace ' + request.namespace
  - expression: variables.agent || authorizer.group('').resource('secrets').namespace(request.namespace).check('create').allowed()
    reason: Forbidden
    messageExpression: |-
      'spec: a ' + request.kind.kind + ' decides what a Secret holds; you need the verb "create" on secrets in namespace ' + request.namespace
  - expression: object.metadata.?annotations[?'tenure.dev/run'].orValue('').size() <= 256
    message: "metadata.annotations[tenure.dev/run]: longer than 256 characters; a timestamp is enough"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tenure-installers
  labels: {tenure.dev/installation: "true"}
spec:
  policyName: tenure-installers
  validationActions: [Deny]
