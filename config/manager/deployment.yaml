# The chart's Deployment at its default values. test/chart checks that the two agree.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenure
  namespace: tenure-system
  labels: {tenure.dev/installation: "true"}
spec:
  replicas: 2
  # An old pod goes only when kube-proxy has had time to send requests to its successor.
  minReadySeconds: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: tenure}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tenure
        tenure.dev/installation: "true"
        # The uninstall step waits until no pod serves a group.
        cleanup.tenure.dev/served: "true"
        gittrack.tenure.dev/served: "true"
        installer.tenure.dev/served: "true"
    spec:
      serviceAccountName: tenure
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      nodeSelector: {kubernetes.io/os: linux}
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels: {app.kubernetes.io/name: tenure}
      - topologyKey: topology.kubernetes.io/zone
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels: {app.kubernetes.io/name: tenure}
      containers:
      - name: manager
        image: localhost/tenure:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - --namespace=$(POD_NAMESPACE)
        - --shutdown-delay=5s
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        ports:
        - {name: webhook, containerPort: 9443}
        - {name: metrics, containerPort: 8443}
        - {name: health, containerPort: 8081}
        # The startup probe notices readiness within a second, so that the readiness probe can be slow.
        startupProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 1
          timeoutSeconds: 5
          failureThreshold: 300
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 5
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 20
          timeoutSeconds: 10
        resources:
          requests: {cpu: 50m, memory: 256Mi}
          limits: {memory: 1Gi}
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
      volumes:
      # Git packs are kept here.
      - {name: tmp, emptyDir: {}}
