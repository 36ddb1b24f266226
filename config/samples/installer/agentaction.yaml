# An action runs once. Ten minutes after it succeeds, its Job, pod and Secret are gone, and the action is the record.
apiVersion: installer.tenure.dev/v1alpha1
kind: AgentConfig
metadata:
  name: tools
spec:
  image: docker.io/library/busybox:1.37
  retryLimit: 2
  activeDeadlineSeconds: 600
  resources:
    requests: {cpu: 50m, memory: 32Mi}
    limits: {memory: 64Mi}
---
apiVersion: installer.tenure.dev/v1alpha1
kind: AgentAction
metadata:
  name: migrate
spec:
  agentConfig: {name: tools}
  command: [sh, run.sh]
  files:
    run.sh: ZWNobyBoaQo= # echo hi
