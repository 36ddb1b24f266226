# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-marks-ttl
spec:
  matchResources:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector:
      matchExpressions:
      - key: tenure.dev/ttl
        operator: Exists
  policyName: tenure-marks
  validationActions:
  - Deny
