# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    tenure.dev/installation: "true"
  name: tenure-accounts
spec:
  policyName: tenure-accounts
  validationActions:
  - Deny
