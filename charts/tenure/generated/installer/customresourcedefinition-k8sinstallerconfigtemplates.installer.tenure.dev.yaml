# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    cluster.x-k8s.io/v1beta1: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move: ""
    tenure.dev/installation: "true"
  name: k8sinstallerconfigtemplates.installer.tenure.dev
spec:
  group: installer.tenure.dev
  names:
    categories:
    - tenure
    kind: K8sInstallerConfigTemplate
    listKind: K8sInstallerConfigTemplateList
    plural: k8sinstallerconfigtemplates
    shortNames:
    - kict
    singular: k8sinstallerconfigtemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.template.spec.bundleRepo
      name: Bundles
      type: string
    - jsonPath: .spec.template.spec.mirror
      name: Mirror
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: K8sInstallerConfigTemplate is what a ByoMachine's spec.installerRef
          names.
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
            description: spec holds the config to clone.
            properties:
              template:
                description: template becomes one K8sInstallerConfig for each ByoMachine.
                properties:
                  spec:
                    description: spec is the spec of each clone.
                    properties:
                      bundleRepo:
                        description: |-
                          bundleRepo is the OCI repository prefix that holds BYOH bundles, such as registry.example.com/byoh.
                          Without it, the scripts install the upstream release files.
                        maxLength: 255
                        type: string
                      bundleType:
                        description: bundleType is the type of bundle. The only type
                          is k8s, which is the default.
                        maxLength: 63
                        type: string
                      host:
                        description: host describes the host. A config that a ByoMachine
                          owns uses the machine's host info instead.
                        properties:
                          architecture:
                            description: architecture is amd64 or arm64. The names
                              that uname gives them, x86_64 and aarch64, work too.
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
                        description: proxy is used for the scripts' downloads, and
                          by containerd for pulling images.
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
                            description: noProxy lists the hosts, domains and networks
                              to reach directly. Loopback always is.
                            items:
                              maxLength: 255
                              type: string
                            maxItems: 128
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      registryMirrors:
                        description: registryMirrors tells containerd where else to
                          pull images from.
                        items:
                          description: RegistryMirror lists the mirrors of one image
                            registry.
                          properties:
                            endpoints:
                              description: endpoints are the mirrors' addresses. They
                                are tried in order, before the registry itself.
                              items:
                                maxLength: 255
                                type: string
                              maxItems: 8
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            registry:
                              description: registry is the host that image names begin
                                with, such as docker.io, or _default for every other
                                one.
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
                        description: versions chooses the releases of the programs
                          that come with Kubernetes. A bundle brings its own.
                        properties:
                          cniPlugins:
                            description: cniPlugins is the release of the reference
                              CNI plugins.
                            maxLength: 64
                            type: string
                          containerd:
                            description: containerd is the release of containerd,
                              1.7 or newer.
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
                type: object
            required:
            - template
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
