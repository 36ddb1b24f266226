apiVersion: batch/v1
kind: Job
metadata:
  name: tenure-uninstall
  namespace: tenure-system
  labels: {tenure.dev/installation: "true"}
spec:
  backoffLimit: 2
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tenure-uninstall
        tenure.dev/installation: "true"
    spec:
      serviceAccountName: tenure-uninstall
      restartPolicy: Never
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      nodeSelector: {kubernetes.io/os: linux}
      containers:
      - name: uninstall
        image: localhost/tenure:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - uninstall
        - --namespace=$(POD_NAMESPACE)
        - --groups=cleanup,gittrack,installer
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        resources:
          requests: {cpu: 50m, memory: 256Mi}
          limits: {memory: 1Gi}
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
