# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-accounts
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: |-
      oldObject == null || object.?spec != oldObject.?spec ||
      [object, oldObject].exists(o, o.metadata.?annotations.orValue({}).exists(key,
        key.startsWith('tenure.dev/') &&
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
      - gittrack.tenure.dev
      - cleanup.tenure.dev
      - installer.tenure.dev
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - gittracks
      - clustergittracks
      - cleanuppolicies
      - clustercleanuppolicies
      - distributions
      scope: '*'
  validations:
  - expression: variables.account != '' || authorizer.group('*').resource('*').check('*').allowed()
    message: 'spec.serviceAccountName: without it the work would run as Tenure''s
      admin account, which only a cluster admin may ask for; name a service account
      that you may impersonate'
    reason: Forbidden
  - expression: |-
      variables.account == '' ||
      authorizer.group('').resource('serviceaccounts').namespace(variables.accountNamespace).name(variables.account)
        .check('impersonate').allowed()
    messageExpression: |-
      'spec.serviceAccountName: you may not act as ' + variables.accountNamespace + '/' + variables.account +
      '; you need the verb "impersonate" on that service account'
    reason: Forbidden
  - expression: |-
      variables.key == '' ||
      authorizer.group('').resource('secrets').namespace(variables.keyNamespace).name(variables.key).check('get').allowed()
    messageExpression: |-
      'spec.deployKey.secretName: you may not read ' + variables.keyNamespace + '/' + variables.key +
      '; you need the verb "get" on that Secret'
    reason: Forbidden
  - expression: object.metadata.?annotations[?'tenure.dev/run'].orValue('').size()
      <= 256
    message: 'metadata.annotations[tenure.dev/run]: longer than 256 characters; a
      timestamp is enough'
  variables:
  - expression: request.?namespace.orValue('')
    name: own
  - expression: object.?spec.?serviceAccountName.orValue('')
    name: account
  - expression: 'variables.own != '''' ? variables.own : object.?spec.?serviceAccountNamespace.orValue('''')'
    name: accountNamespace
  - expression: object.?spec.?deployKey.?secretName.orValue('')
    name: key
  - expression: 'variables.own != '''' ? variables.own : object.?spec.?deployKey.?secretNamespace.orValue('''')'
    name: keyNamespace
