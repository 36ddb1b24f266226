# values.schema.json and the table in README.md are made from this file by `make generate`. The comment above a
# value describes it, and a `@schema` line adds to its JSON schema.

image:
  # Repository of the image that `make image` builds. No registry hosts one, so push it to your own.
  # @schema {minLength: 1}
  repository: localhost/tenure
  # Tag of the image. Empty means the chart's `appVersion`.
  tag: ""
  # Digest of the image, which pins the tag.
  # @schema {pattern: "^(sha256:[a-f0-9]{64})?$"}
  digest: ""
  # When the kubelet pulls the image.
  # @schema {enum: [Always, IfNotPresent, Never]}
  pullPolicy: IfNotPresent
# Secrets for pulling the image, as `{name: ...}`.
# @schema {items: {type: object, required: [name]}}
imagePullSecrets: []

groups:
  # Serve installer configs, agent actions and distributions.
  installer: true
  # Serve git tracks.
  gittrack: true
  # Serve cleanup policies and the `tenure.dev/ttl` label.
  cleanup: true

defaults:
  # Seconds for which a successful action's Job is kept.
  # @schema {minimum: 0, maximum: 2147483647}
  ttlSecondsAfterFinished: 600
  # Seconds for which a failed action's Job is kept.
  # @schema {minimum: 0, maximum: 2147483647}
  ttlSecondsAfterFailure: 86400
  # How a track marks its objects. With `OwnerReference` they are deleted with the track.
  # @schema {enum: [Annotation, OwnerReference]}
  ownershipMode: Annotation
  # Cron schedule of a cleanup policy. Empty means hourly, at a minute derived from the policy's name.
  schedule: ""

# Namespaces that Tenure protects as it does `kube-system` and its own.
# @schema {items: {type: string, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", maxLength: 63}}
protectedNamespaces: []
# Most requests that Tenure has in flight to the API server.
# @schema {minimum: 1}
concurrency: 64

adminAccount:
  # Service account for TTL deletions, and for resources that name no account. It is made in Tenure's namespace.
  # @schema {pattern: "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", not: {enum: [tenure, tenure-uninstall, tenure-metrics, default]}}
  name: tenure-admin
  # ClusterRole of that account. Empty gives it no rights.
  clusterRole: cluster-admin

byoh:
  # Let Cluster API BYOH read installer templates, and read and create installer configs.
  enabled: true
  serviceAccount:
    # Service account of BYOH's controller.
    # @schema {minLength: 1}
    name: byoh-controller-manager
    # Namespace of that account.
    # @schema {minLength: 1}
    namespace: byoh-system

rbac:
  # Add Tenure's kinds to the built-in roles `view`, `edit` and `admin`.
  aggregate: true

certManager:
  # Take the webhooks' certificate from cert-manager. Otherwise Tenure makes and rotates its own.
  enabled: false
  # Issuer of the certificate, which must fill in `ca.crt`. Empty means a CA made for the purpose.
  # @schema {additionalProperties: false, properties: {name: {type: string}, kind: {type: string}, group: {type: string}}}
  issuerRef: {}

webhook:
  # Port at which the API server reaches the pods. A private GKE cluster allows 10250 without a firewall rule.
  # @schema {minimum: 1024, maximum: 65535}
  port: 9443

metrics:
  # Port of the metrics, which are served over HTTPS to authorized clients.
  # @schema {minimum: 1024, maximum: 65535}
  port: 8443
  serviceMonitor:
    # Make a ServiceMonitor for the Prometheus operator, with a Service and an account that may only read metrics.
    enabled: false
    # Labels by which your Prometheus selects it.
    # @schema {additionalProperties: {type: string}}
    labels: {}
  rules:
    # Make a PrometheusRule with Tenure's alerts.
    enabled: false
    # Labels by which your Prometheus selects it.
    # @schema {additionalProperties: {type: string}}
    labels: {}
  dashboard:
    # Make a ConfigMap with the Grafana dashboard.
    enabled: false
    # Labels by which Grafana's sidecar selects it.
    # @schema {additionalProperties: {type: string}}
    labels: {grafana_dashboard: "1"}

# Least severe messages that are logged. Deletions are logged at `info`.
# @schema {enum: [debug, info, error]}
logLevel: info
# Number of pods. All serve admission, and one is the leader.
# @schema {minimum: 0}
replicas: 2
podDisruptionBudget:
  # Let a drain evict one pod at a time.
  enabled: true
# Requests and limits of the manager. The limit leaves room for two kustomize builds of 320 MiB each.
# @schema {propertyNames: {enum: [requests, limits, claims]}}
resources:
  requests: {cpu: 50m, memory: 256Mi}
  limits: {memory: 1Gi}
# How pods are spread. A constraint with no `labelSelector` gets Tenure's.
# @schema {items: {type: object}}
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}
  - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
# Labels of the nodes on which pods may run.
# @schema {additionalProperties: {type: string}}
nodeSelector:
  kubernetes.io/os: linux
# Tolerations of the pods.
# @schema {items: {type: object}}
tolerations: []
# Affinity of the pods.
# @schema {propertyNames: {enum: [nodeAffinity, podAffinity, podAntiAffinity]}}
affinity: {}
# Priority class of the pods.
priorityClassName: ""
# More labels for the pods.
# @schema {additionalProperties: {type: string}}
podLabels: {}
# Annotations for the pods.
# @schema {additionalProperties: {type: string}}
podAnnotations: {}
# More arguments for the manager.
# @schema {items: {type: string}}
extraArgs: []
# More environment variables for the manager, such as `HTTPS_PROXY` and `NO_PROXY`.
# @schema {items: {type: object, required: [name]}}
extraEnv: []

# Namespace to install in, when the release's is shared. It must exist.
namespaceOverride: ""
# For the `condition` of a chart that depends on this one. This chart does not read it.
enabled: true
# Values that a parent chart shares. This chart does not read them.
global: {}
