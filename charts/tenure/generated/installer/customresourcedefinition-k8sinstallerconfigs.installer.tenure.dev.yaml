# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    cluster.x-k8s.io/v1beta1: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
    tenure.dev/installation: "true"
  name: k8sinstallerconfigs.installer.tenure.dev
spec:
  group: installer.tenure.dev
  names:
    categories:
    - tenure
    kind: K8sInstallerConfig
    listKind: K8sInstallerConfigList
    plural: k8sinstallerconfigs
    shortNames:
    - kic
    singular: k8sinstallerconfig
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.scripts.kubernetesVersion
      name: Version
      type: string
    - jsonPath: .status.scripts.host.osImage
      name: System
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: K8sInstallerConfig yields a Secret with scripts that install
          Kubernetes' programs on a host, and remove them.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec says what to install.
            properties:
              bundleRepo:
                description: |-
                  bundleRepo is the OCI repository prefix that holds BYOH bundles, such as registry.example.com/byoh.
                  Without it, the scripts install the upstream release files.
                maxLength: 255
                type: string
              bundleType:
                description: bundleType is the type of bundle. The only type is k8s,
                  which is the default.
                maxLength: 63
                type: string
              host:
                description: host describes the host. A config that a ByoMachine owns
                  uses the machine's host info instead.
                properties:
                  architecture:
                    description: architecture is amd64 or arm64. The names that uname
                      gives them, x86_64 and aarch64, work too.
                    maxLength: 32
                    type: string
                  osImage:
                    description: osImage is PRETTY_NAME from the host's /etc/os-release,
                      such as "Ubuntu 24.04.1 LTS".
                    maxLength: 256
                    type: string
                required:
                - architecture
                - osImage
                type: object
              kubernetesVersion:
                description: |-
                  kubernetesVersion is the release to install, such as v1.34.3. A config that a ByoMachine owns uses
                  the machine's version instead.
                maxLength: 64
                type: string
              mirror:
                description: |-
                  mirror is the HTTPS address of a copy of the upstream release files, for sites with no internet.
                  The file https://HOST/PATH is fetched from MIRROR/HOST/PATH.
                maxLength: 1024
                type: string
              proxy:
                description: proxy is used for the scripts' downloads, and by containerd
                  for pulling images.
                properties:
                  httpProxy:
                    description: httpProxy is the proxy for http:// addresses.
                    maxLength: 1024
                    type: string
                  httpsProxy:
                    description: httpsProxy is the proxy for https:// addresses.
                    maxLength: 1024
                    type: string
                  noProxy:
                    description: noProxy lists the hosts, domains and networks to
                      reach directly. Loopback always is.
                    items:
                      maxLength: 255
                      type: string
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              registryMirrors:
                description: registryMirrors tells containerd where else to pull images
                  from.
                items:
                  description: RegistryMirror lists the mirrors of one image registry.
                  properties:
                    endpoints:
                      description: endpoints are the mirrors' addresses. They are
                        tried in order, before the registry itself.
                      items:
                        maxLength: 255
                        type: string
                      maxItems: 8
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    registry:
                      description: registry is the host that image names begin with,
                        such as docker.io, or _default for every other one.
                      maxLength: 255
                      type: string
                  required:
                  - endpoints
                  - registry
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - registry
                x-kubernetes-list-type: map
              versions:
                description: versions chooses the releases of the programs that come
                  with Kubernetes. A bundle brings its own.
                properties:
                  cniPlugins:
                    description: cniPlugins is the release of the reference CNI plugins.
                    maxLength: 64
                    type: string
                  containerd:
                    description: containerd is the release of containerd, 1.7 or newer.
                    maxLength: 64
                    type: string
                  crictl:
                    description: crictl is the release of cri-tools.
                    maxLength: 64
                    type: string
                  runc:
                    description: runc is the release of runc.
                    maxLength: 64
                    type: string
                type: object
            type: object
          status:
            default:
              observedGeneration: -1
            description: status names the Secrets, or says what is awaited.
            properties:
              conditions:
                description: 'conditions follow the kstatus convention: Ready, and
                  Reconciling or Stalled while they are true.'
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      default: ""
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              installationSecret:
                description: installationSecret holds the keys install and uninstall,
                  and goes with the config.
                properties:
                  name:
                    description: name is the Secret's name.
                    maxLength: 253
                    type: string
                  namespace:
                    description: namespace is the Secret's namespace.
                    maxLength: 63
                    type: string
                required:
                - name
                - namespace
                type: object
              lastHandledRun:
                description: lastHandledRun repeats the tenure.dev/run annotation
                  once it has been acted on.
                maxLength: 256
                type: string
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              ready:
                description: ready tells BYOH that the Secrets can be handed to the
                  host.
                type: boolean
              scripts:
                description: scripts describes what the Secrets hold.
                properties:
                  digest:
                    description: digest identifies their text.
                    maxLength: 64
                    type: string
                  host:
                    description: host is the host that they are for.
                    properties:
                      architecture:
                        description: architecture is amd64 or arm64. The names that
                          uname gives them, x86_64 and aarch64, work too.
                        maxLength: 32
                        type: string
                      osImage:
                        description: osImage is PRETTY_NAME from the host's /etc/os-release,
                          such as "Ubuntu 24.04.1 LTS".
                        maxLength: 256
                        type: string
                    required:
                    - architecture
                    - osImage
                    type: object
                  kubernetesVersion:
                    description: kubernetesVersion is the release that they install.
                    maxLength: 64
                    type: string
                  used:
                    description: used is true once the machine has installed from
                      them. From then on they stay as they are.
                    type: boolean
                required:
                - digest
                - host
                - kubernetesVersion
                type: object
              uninstallationSecret:
                description: |-
                  uninstallationSecret holds the key uninstall, and stays for as long as a ByoHost needs it.
                  Only a config that a ByoMachine owns has one.
                properties:
                  name:
                    description: name is the Secret's name.
                    maxLength: 253
                    type: string
                  namespace:
                    description: namespace is the Secret's namespace.
                    maxLength: 63
                    type: string
                required:
                - name
                - namespace
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
