# Tracks, policies and distributions act as a service account. Their author must be able to act as it too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tenure-accounts
  labels: {tenure.dev/installation: "true"}
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - apiGroups: [gittrack.tenure.dev, cleanup.tenure.dev, installer.tenure.dev]
      apiVersions: ["*"]
      resources: [gittracks, clustergittracks, cleanuppolicies, clustercleanuppolicies, distributions]
      operations: [CREATE, UPDATE]
      scope: "*"
  matchConditions:
  # Only what steers the operator is checked, so that anyone who may edit can still remove a finalizer.
  # Tenure's records steer it too, unless they come from someone who may write the status.
  - name: steers-the-operator
    expression: |-
      oldObject == null || object.?spec != oldObject.?spec ||
      [object, oldObject].exists(o, o.metadata.?annotations.orValue({}).exists(key,
        key.startsWith('tenure.dev/') &&
        object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key] &&
        (key in ['tenure.dev/run', 'tenure.dev/approve'] ||
          !authorizer.group(request.resource.group).resource(request.resource.resource).subresource('status')
            .namespace(request.?namespace.orValue('')).check('update').allowed())))
  variables:
  - name: own
    expression: request.?namespace.orValue('')
  - name: account
    expression: object.?spec.?serviceAccountName.orValue('')
  - name: accountNamespace
    expression: "variables.own != '' ? variables.own : object.?spec.?serviceAccountNamespace.orValue('')"
  - name: key
    expression: object.?spec.?deployKey.?secretName.orValue('')
  - name: keyNamespace
    expression: "variables.own != '' ? variables.own : object.?spec.?deployKey.?secretNamespace.orValue('')"
  validations:
  - expression: variables.account != '' || authorizer.group('*').resource('*').check('*').allowed()
    reason: Forbidden
    message: >-
      spec.serviceAccountName: without it the work would run as Tenure's admin account, which only a cluster admin
      may ask for; name a service account that you may impersonate
  - expression: |-
      variables.account == '' ||
      authorizer.group('').resource('serviceaccounts').namespace(variables.accountNamespace).name(variables.account)
        .check('impersonate').allowed()
    reason: Forbidden
    messageExpression: |-
      'spec.serviceAccountName: you may not act as ' + variables.accountNamespace + '/' + variables.account +
      '; you need the verb "impersonate" on that service account'
  - expression: |-
      variables.key == '' ||
      authorizer.group('').resource('secrets').namespace(variables.keyNamespace).name(variables.key).check('get').allowed()
    reason: Forbidden
    messageExpression: |-
      'spec.deployKey.secretName: you may not read ' + variables.keyNamespace + '/' + variables.key +
      '; you need the verb "get" on that Secret'
  - expression: object.metadata.?annotations[?'tenure.dev/run'].orValue('').size() <= 256
    message: "metadata.annotations[tenure.dev/run]: longer than 256 characters; a timestamp is enough"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tenure-accounts
  labels: {tenure.dev/installation: "true"}
spec:
  policyName: tenure-accounts
  validationActions: [Deny]
