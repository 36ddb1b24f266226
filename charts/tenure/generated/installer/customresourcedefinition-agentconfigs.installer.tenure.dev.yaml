# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    tenure.dev/installation: "true"
  name: agentconfigs.installer.tenure.dev
spec:
  group: installer.tenure.dev
  names:
    categories:
    - tenure
    kind: AgentConfig
    listKind: AgentConfigList
    plural: agentconfigs
    shortNames:
    - agentcfg
    singular: agentconfig
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.image
      name: Image
      type: string
    - jsonPath: .spec.serviceAccount
      name: Account
      type: string
    - jsonPath: .spec.retryLimit
      name: Retries
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: AgentConfig holds the settings that AgentActions in its namespace
          run with.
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
            description: spec says how actions run.
            properties:
              activeDeadlineSeconds:
                description: activeDeadlineSeconds fails a run that takes longer,
                  all attempts and all waiting included.
                format: int64
                minimum: 1
                type: integer
              image:
                description: image is for actions that name none.
                maxLength: 1024
                type: string
              imagePullSecrets:
                description: imagePullSecrets hold the credentials for the image's
                  registry.
                items:
                  description: |-
                    LocalObjectReference contains enough information to let you locate the
                    referenced object inside the same namespace.
                  properties:
                    name:
                      default: ""
                      description: |-
                        name of the referent.
                        This field is effectively required, but due to backwards compatibility is
                        allowed to be empty. Instances of this type with an empty value here are
                        almost certainly wrong.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                      type: string
                  type: object
                  x-kubernetes-map-type: atomic
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              nodeSelector:
                additionalProperties:
                  type: string
                description: nodeSelector limits pods to nodes with these labels.
                maxProperties: 32
                type: object
              podAnnotations:
                additionalProperties:
                  type: string
                description: podAnnotations go on the pods.
                maxProperties: 32
                type: object
              podLabels:
                additionalProperties:
                  type: string
                description: podLabels go on the pods, for network policies and the
                  like.
                maxProperties: 32
                type: object
              podSecurityContext:
                description: |-
                  podSecurityContext replaces the default: user, group and fsGroup 65532, non-root, and the runtime's
                  seccomp profile.
                properties:
                  appArmorProfile:
                    description: |-
                      appArmorProfile is the AppArmor options to use by the containers in this pod.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      localhostProfile:
                        description: |-
                          localhostProfile indicates a profile loaded on the node that should be used.
                          The profile must be preconfigured on the node to work.
                          Must match the loaded name of the profile.
                          Must be set if and only if type is "Localhost".
                        type: string
                      type:
                        description: |-
                          type indicates which kind of AppArmor profile will be applied.
                          Valid options are:
                            Localhost - a profile pre-loaded on the node.
                            RuntimeDefault - the container runtime's default profile.
                            Unconfined - no AppArmor enforcement.
                        type: string
                    required:
                    - type
                    type: object
                  fsGroup:
                    description: |-
                      fsGroup is a special supplemental group that applies to all containers in a pod.
                      Some volume types allow the Kubelet to change the ownership of that volume
                      to be owned by the pod:

                      1. The owning GID will be the FSGroup
                      2. The setgid bit is set (new files created in the volume will be owned by FSGroup)
                      3. The permission bits are OR'd with rw-rw----

                      If unset, the Kubelet will not modify the ownership and permissions of any volume.
                      Note that this field cannot be set when spec.os.name is windows.
                    format: int64
                    type: integer
                  fsGroupChangePolicy:
                    description: |-
                      fsGroupChangePolicy defines behavior of changing ownership and permission of the volume
                      before being exposed inside Pod. This field will only apply to
                      volume types which support fsGroup based ownership(and permissions).
                      It will have no effect on ephemeral volume types such as: secret, configmaps
                      and emptydir.
                      Valid values are "OnRootMismatch" and "Always". If not specified, "Always" is used.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: string
                  runAsGroup:
                    description: |-
                      runAsGroup is the GID to run the entrypoint of the container process.
                      Uses runtime default if unset.
                      May also be set in SecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence
                      for that container.
                      Note that this field cannot be set when spec.os.name is windows.
                    format: int64
                    type: integer
                  runAsNonRoot:
                    description: |-
                      runAsNonRoot indicates that the container must run as a non-root user.
                      If true, the Kubelet will validate the image at runtime to ensure that it
                      does not run as UID 0 (root) and fail to start the container if it does.
                      If unset or false, no such validation will be performed.
                      May also be set in SecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence.
                    type: boolean
                  runAsUser:
                    description: |-
                      runAsUser is the UID to run the entrypoint of the container process.
                      Defaults to user specified in image metadata if unspecified.
                      May also be set in SecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence
                      for that container.
                      Note that this field cannot be set when spec.os.name is windows.
                    format: int64
                    type: integer
                  seLinuxChangePolicy:
                    description: |-
                      seLinuxChangePolicy defines how the container's SELinux label is applied to all volumes used by the Pod.
                      It has no effect on nodes that do not support SELinux or to volumes does not support SELinux.
                      Valid values are "MountOption" and "Recursive".

                      "Recursive" means relabeling of all files on all Pod volumes by the container runtime.
                      This may be slow for large volumes, but allows mixing privileged and unprivileged Pods sharing the same volume on the same node.

                      "MountOption" mounts all eligible Pod volumes with `-o context` mount option.
                      This requires all Pods that share the same volume to use the same SELinux label.
                      It is not possible to share the same volume among privileged and unprivileged Pods.
                      Eligible volumes are in-tree FibreChannel and iSCSI volumes, and all CSI volumes
                      whose CSI driver announces SELinux support by setting spec.seLinuxMount: true in their
                      CSIDriver instance. Other volumes are always re-labelled recursively.

                      If not specified, "MountOption" is used.

                      This field affects only Pods that have SELinux label set, either in PodSecurityContext or in SecurityContext of all containers.

                      All Pods that use the same volume should use the same seLinuxChangePolicy, otherwise some pods can get stuck in ContainerCreating state.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: string
                  seLinuxOptions:
                    description: |-
                      seLinuxOptions is the SELinux context to be applied to all containers.
                      If unspecified, the container runtime will allocate a random SELinux context for each
                      container.  May also be set in SecurityContext.  If set in
                      both SecurityContext and PodSecurityContext, the value specified in SecurityContext
                      takes precedence for that container.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      level:
                        description: level is SELinux level label that applies to
                          the container.
                        type: string
                      role:
                        description: role is a SELinux role label that applies to
                          the container.
                        type: string
                      type:
                        description: type is a SELinux type label that applies to
                          the container.
                        type: string
                      user:
                        description: user is a SELinux user label that applies to
                          the container.
                        type: string
                    type: object
                  seccompProfile:
                    description: |-
                      seccompProfile is the seccomp options to use by the containers in this pod.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      localhostProfile:
                        description: |-
                          localhostProfile indicates a profile defined in a file on the node should be used.
                          The profile must be preconfigured on the node to work.
                          Must be a descending path, relative to the kubelet's configured seccomp profile location.
                          Must be set if type is "Localhost". Must NOT be set for any other type.
                        type: string
                      oci:
                        description: |-
                          oci specifies a seccomp profile stored as an artifact in an OCI registry.
                          The container runtime merges the profile with a base profile, so the
                          effective profile permits an operation only if both permit it.
                          Must be set if type is "OCI". Must NOT be set for any other type.
                          This is an alpha field and requires enabling the SecurityProfileOCI feature gate.
                        properties:
                          baseProfile:
                            description: |-
                              baseProfile optionally specifies the base profile that the container
                              runtime merges with the OCI profile. The effective profile permits an
                              operation only if both permit it. When omitted, the container runtime
                              default profile is the base; a Localhost base profile takes its place.
                            properties:
                              localhostProfile:
                                description: |-
                                  localhostProfile indicates a base profile defined in a file on the node
                                  should be used. The profile must be preconfigured on the node to work.
                                  Must be a non-empty descending path, relative to the kubelet's configured seccomp profile location,
                                  of at most 4096 characters.
                                  Must be set if type is "Localhost". Must NOT be set for any other type.
                                type: string
                              type:
                                description: |-
                                  type indicates which kind of base profile will be applied.
                                  Valid options are:

                                  Localhost - a profile defined in a file on the node should be used.
                                  RuntimeDefault - the container runtime default profile should be used.
                                enum:
                                - Localhost
                                - RuntimeDefault
                                minLength: 1
                                type: string
                            required:
                            - type
                            type: object
                          ref:
                            description: |-
                              ref is the OCI reference of the profile.
                              It must be a digest-pinned reference in canonical form,
                              registry/repository@<algorithm>:<digest>, with the registry spelled out
                              (for example docker.io/library/profile, not profile or docker.io/profile).
                              Tags are rejected. The digest algorithm must be sha256, sha384, or sha512.
                              The maximum length is 1024 characters.
                              Pull secrets are assembled in the same way as for the container image by
                              looking up node credentials, service account image pull secrets, and pod spec image pull secrets.
                            minLength: 1
                            type: string
                        required:
                        - ref
                        type: object
                      type:
                        description: |-
                          type indicates which kind of seccomp profile will be applied.
                          Valid options are:

                          Localhost - a profile defined in a file on the node should be used.
                          RuntimeDefault - the container runtime default profile should be used.
                          Unconfined - no profile should be applied.
                          OCI - a profile pulled from an OCI registry should be used, merged with a
                          base profile (see oci.baseProfile). Privileged containers cannot use it,
                          whether it is set on the container or inherited from the pod. This is an
                          alpha value and requires enabling the SecurityProfileOCI feature gate.
                        type: string
                    required:
                    - type
                    type: object
                  supplementalGroups:
                    description: |-
                      supplementalGroups is a list of groups applied to the first process run in each container, in
                      addition to the container's primary GID and fsGroup (if specified).  If
                      the SupplementalGroupsPolicy feature is enabled, the
                      supplementalGroupsPolicy field determines whether these are in addition
                      to or instead of any group memberships defined in the container image.
                      If unspecified, no additional groups are added, though group memberships
                      defined in the container image may still be used, depending on the
                      supplementalGroupsPolicy field.
                      Note that this field cannot be set when spec.os.name is windows.
                    items:
                      format: int64
                      type: integer
                    type: array
                    x-kubernetes-list-type: atomic
                  supplementalGroupsPolicy:
                    description: |-
                      supplementalGroupsPolicy defines how supplemental groups of the first container processes are calculated.
                      Valid values are "Merge" and "Strict". If not specified, "Merge" is used.
                      The container runtime must implement support for this feature.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: string
                  sysctls:
                    description: |-
                      sysctls hold a list of namespaced sysctls used for the pod. Pods with unsupported
                      sysctls (by the container runtime) might fail to launch.
                      Note that this field cannot be set when spec.os.name is windows.
                    items:
                      description: Sysctl defines a kernel parameter to be set
                      properties:
                        name:
                          description: name of a property to set
                          type: string
                        value:
                          description: value of a property to set
                          type: string
                      required:
                      - name
                      - value
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  windowsOptions:
                    description: |-
                      windowsOptions is the Windows specific settings applied to all containers.
                      If unspecified, the options within a container's SecurityContext will be used.
                      If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                      Note that this field cannot be set when spec.os.name is linux.
                    properties:
                      gmsaCredentialSpec:
                        description: |-
                          gmsaCredentialSpec is where the GMSA admission webhook
                          (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                          GMSA credential spec named by the GMSACredentialSpecName field.
                        type: string
                      gmsaCredentialSpecName:
                        description: gmsaCredentialSpecName is the name of the GMSA
                          credential spec to use.
                        type: string
                      hostProcess:
                        description: |-
                          hostProcess determines if a container should be run as a 'Host Process' container.
                          All of a Pod's containers must have the same effective HostProcess value
                          (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                          In addition, if HostProcess is true then HostNetwork must also be set to true.
                        type: boolean
                      runAsUserName:
                        description: |-
                          runAsUserName is the UserName in Windows to run the entrypoint of the container process.
                          Defaults to the user specified in image metadata if unspecified.
                          May also be set in PodSecurityContext. If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                        type: string
                    type: object
                type: object
              pullPolicy:
                description: pullPolicy is the container's imagePullPolicy.
                enum:
                - Always
                - IfNotPresent
                - Never
                type: string
              resources:
                description: resources are the container's requests and limits.
                properties:
                  claims:
                    description: |-
                      claims lists the names of resources, defined in spec.resourceClaims,
                      that are used by this container.

                      This field is immutable. It can only be set for containers.
                    items:
                      description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                      properties:
                        name:
                          description: |-
                            name must match the name of one entry in pod.spec.resourceClaims of
                            the Pod where this field is used. It makes that resource available
                            inside a container.
                          type: string
                        request:
                          description: |-
                            request is the name chosen for a request in the referenced claim.
                            If empty, everything from the claim is made available, otherwise
                            only the result of this request.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  limits:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      limits describes the maximum amount of compute resources allowed.
                      For kubelet cgroup enforcement:
                      - cpu and memory: a limit of 0 is treated the same as an unspecified limit. If
                        neither the container nor the pod specifies a limit, the resource is not limited.
                      - hugepages: an unspecified limit is treated the same as a limit of 0.
                      More details: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                  requests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      requests describes the minimum amount of compute resources required.
                      If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                      otherwise to an implementation-defined value. Requests cannot exceed Limits.
                      More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                type: object
              retryLimit:
                description: retryLimit is how many more attempts follow a failed
                  one. Without it there is one attempt.
                format: int32
                maximum: 100
                minimum: 0
                type: integer
              securityContext:
                description: 'securityContext replaces the container''s default: no
                  capabilities and no privilege escalation.'
                properties:
                  allowPrivilegeEscalation:
                    description: |-
                      allowPrivilegeEscalation controls whether a process can gain more
                      privileges than its parent process. This bool directly controls if
                      the no_new_privs flag will be set on the container process.
                      AllowPrivilegeEscalation is true always when the container is:
                      1) run as Privileged
                      2) has CAP_SYS_ADMIN
                      Note that this field cannot be set when spec.os.name is windows.
                    type: boolean
                  appArmorProfile:
                    description: |-
                      appArmorProfile is the AppArmor options to use by this container. If set, this profile
                      overrides the pod's appArmorProfile.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      localhostProfile:
                        description: |-
                          localhostProfile indicates a profile loaded on the node that should be used.
                          The profile must be preconfigured on the node to work.
                          Must match the loaded name of the profile.
                          Must be set if and only if type is "Localhost".
                        type: string
                      type:
                        description: |-
                          type indicates which kind of AppArmor profile will be applied.
                          Valid options are:
                            Localhost - a profile pre-loaded on the node.
                            RuntimeDefault - the container runtime's default profile.
                            Unconfined - no AppArmor enforcement.
                        type: string
                    required:
                    - type
                    type: object
                  capabilities:
                    description: |-
                      capabilities is the capabilities to add/drop when running containers.
                      Defaults to the default set of capabilities granted by the container runtime.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      add:
                        description: add lists the capabilities to add to the container.
                        items:
                          description: Capability represent POSIX capabilities type
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      drop:
                        description: drop lists the capabilities to remove from the
                          container.
                        items:
                          description: Capability represent POSIX capabilities type
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  cgroupOptions:
                    description: |-
                      cgroupOptions holds the cgroup options for this container.
                      If mountMode is specified, the scheduler only places the pod on a node
                      whose status.declaredFeatures includes CgroupOptions.
                      (Alpha) This field requires the CgroupOptions feature gate to be enabled.
                      This field cannot be set for ephemeral containers or when spec.os.name is windows.
                    properties:
                      mountMode:
                        description: |-
                          mountMode controls how the cgroup filesystem is mounted in the container.
                          Valid values are "ReadOnly" and "ReadWrite". If not specified, the
                          container runtime's default mount mode is used.
                          The kubelet refuses to create a container with an unrecognized value.
                          "ReadOnly" cannot be set when the container's privileged field is true.
                          "ReadWrite" cannot be set when spec.hostNetwork is true and
                          spec.hostUsers is false.
                        enum:
                        - ReadOnly
                        - ReadWrite
                        type: string
                    type: object
                  privileged:
                    description: |-
                      privileged indicates whether to run container in privileged mode.
                      Processes in privileged containers are essentially equivalent to root on the host.
                      Defaults to false.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: boolean
                  procMount:
                    description: |-
                      procMount denotes the type of proc mount to use for the containers.
                      The default value is Default which uses the container runtime defaults for
                      readonly paths and masked paths.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: string
                  readOnlyRootFilesystem:
                    description: |-
                      readOnlyRootFilesystem indicates whether this container has a read-only root filesystem.
                      Default is false.
                      Note that this field cannot be set when spec.os.name is windows.
                    type: boolean
                  runAsGroup:
                    description: |-
                      runAsGroup is the GID to run the entrypoint of the container process.
                      Uses runtime default if unset.
                      May also be set in PodSecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence.
                      Note that this field cannot be set when spec.os.name is windows.
                    format: int64
                    type: integer
                  runAsNonRoot:
                    description: |-
                      runAsNonRoot indicates that the container must run as a non-root user.
                      If true, the Kubelet will validate the image at runtime to ensure that it
                      does not run as UID 0 (root) and fail to start the container if it does.
                      If unset or false, no such validation will be performed.
                      May also be set in PodSecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence.
                    type: boolean
                  runAsUser:
                    description: |-
                      runAsUser is the UID to run the entrypoint of the container process.
                      Defaults to user specified in image metadata if unspecified.
                      May also be set in PodSecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence.
                      Note that this field cannot be set when spec.os.name is windows.
                    format: int64
                    type: integer
                  seLinuxOptions:
                    description: |-
                      seLinuxOptions is the SELinux context to be applied to the container.
                      If unspecified, the container runtime will allocate a random SELinux context for each
                      container.  May also be set in PodSecurityContext.  If set in both SecurityContext and
                      PodSecurityContext, the value specified in SecurityContext takes precedence.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      level:
                        description: level is SELinux level label that applies to
                          the container.
                        type: string
                      role:
                        description: role is a SELinux role label that applies to
                          the container.
                        type: string
                      type:
                        description: type is a SELinux type label that applies to
                          the container.
                        type: string
                      user:
                        description: user is a SELinux user label that applies to
                          the container.
                        type: string
                    type: object
                  seccompProfile:
                    description: |-
                      seccompProfile is the seccomp options to use by this container. If seccomp options are
                      provided at both the pod & container level, the container options
                      override the pod options.
                      Note that this field cannot be set when spec.os.name is windows.
                    properties:
                      localhostProfile:
                        description: |-
                          localhostProfile indicates a profile defined in a file on the node should be used.
                          The profile must be preconfigured on the node to work.
                          Must be a descending path, relative to the kubelet's configured seccomp profile location.
                          Must be set if type is "Localhost". Must NOT be set for any other type.
                        type: string
                      oci:
                        description: |-
                          oci specifies a seccomp profile stored as an artifact in an OCI registry.
                          The container runtime merges the profile with a base profile, so the
                          effective profile permits an operation only if both permit it.
                          Must be set if type is "OCI". Must NOT be set for any other type.
                          This is an alpha field and requires enabling the SecurityProfileOCI feature gate.
                        properties:
                          baseProfile:
                            description: |-
                              baseProfile optionally specifies the base profile that the container
                              runtime merges with the OCI profile. The effective profile permits an
                              operation only if both permit it. When omitted, the container runtime
                              default profile is the base; a Localhost base profile takes its place.
                            properties:
                              localhostProfile:
                                description: |-
                                  localhostProfile indicates a base profile defined in a file on the node
                                  should be used. The profile must be preconfigured on the node to work.
                                  Must be a non-empty descending path, relative to the kubelet's configured seccomp profile location,
                                  of at most 4096 characters.
                                  Must be set if type is "Localhost". Must NOT be set for any other type.
                                type: string
                              type:
                                description: |-
                                  type indicates which kind of base profile will be applied.
                                  Valid options are:

                                  Localhost - a profile defined in a file on the node should be used.
                                  RuntimeDefault - the container runtime default profile should be used.
                                enum:
                                - Localhost
                                - RuntimeDefault
                                minLength: 1
                                type: string
                            required:
                            - type
                            type: object
                          ref:
                            description: |-
                              ref is the OCI reference of the profile.
                              It must be a digest-pinned reference in canonical form,
                              registry/repository@<algorithm>:<digest>, with the registry spelled out
                              (for example docker.io/library/profile, not profile or docker.io/profile).
                              Tags are rejected. The digest algorithm must be sha256, sha384, or sha512.
                              The maximum length is 1024 characters.
                              Pull secrets are assembled in the same way as for the container image by
                              looking up node credentials, service account image pull secrets, and pod spec image pull secrets.
                            minLength: 1
                            type: string
                        required:
                        - ref
                        type: object
                      type:
                        description: |-
                          type indicates which kind of seccomp profile will be applied.
                          Valid options are:

                          Localhost - a profile defined in a file on the node should be used.
                          RuntimeDefault - the container runtime default profile should be used.
                          Unconfined - no profile should be applied.
                          OCI - a profile pulled from an OCI registry should be used, merged with a
                          base profile (see oci.baseProfile). Privileged containers cannot use it,
                          whether it is set on the container or inherited from the pod. This is an
                          alpha value and requires enabling the SecurityProfileOCI feature gate.
                        type: string
                    required:
                    - type
                    type: object
                  windowsOptions:
                    description: |-
                      windowsOptions is the Windows specific settings applied to all containers.
                      If unspecified, the options from the PodSecurityContext will be used.
                      If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                      Note that this field cannot be set when spec.os.name is linux.
                    properties:
                      gmsaCredentialSpec:
                        description: |-
                          gmsaCredentialSpec is where the GMSA admission webhook
                          (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                          GMSA credential spec named by the GMSACredentialSpecName field.
                        type: string
                      gmsaCredentialSpecName:
                        description: gmsaCredentialSpecName is the name of the GMSA
                          credential spec to use.
                        type: string
                      hostProcess:
                        description: |-
                          hostProcess determines if a container should be run as a 'Host Process' container.
                          All of a Pod's containers must have the same effective HostProcess value
                          (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                          In addition, if HostProcess is true then HostNetwork must also be set to true.
                        type: boolean
                      runAsUserName:
                        description: |-
                          runAsUserName is the UserName in Windows to run the entrypoint of the container process.
                          Defaults to the user specified in image metadata if unspecified.
                          May also be set in PodSecurityContext. If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                        type: string
                    type: object
                type: object
              serviceAccount:
                description: serviceAccount is the account that pods run as. Without
                  it they run as the namespace's default one.
                maxLength: 253
                type: string
              storageClassName:
                description: storageClassName is the class of that claim. Without
                  it, the cluster's default class is used.
                maxLength: 253
                type: string
              tolerations:
                description: tolerations are the pods' tolerations.
                items:
                  description: |-
                    The pod this Toleration is attached to tolerates any taint that matches
                    the triple <key,value,effect> using the matching operator <operator>.
                  properties:
                    effect:
                      description: |-
                        effect indicates the taint effect to match. Empty means match all taint effects.
                        When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                      type: string
                    key:
                      description: |-
                        key is the taint key that the toleration applies to. Empty means match all taint keys.
                        If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                      type: string
                    operator:
                      description: |-
                        operator represents a key's relationship to the value.
                        Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                        Exists is equivalent to wildcard for value, so that a pod can
                        tolerate all taints of a particular category.
                        Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                      type: string
                    tolerationSeconds:
                      description: |-
                        tolerationSeconds represents the period of time the toleration (which must be
                        of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                        it is not set, which means tolerate the taint forever (do not evict). Zero and
                        negative values will be treated as 0 (evict immediately) by the system.
                      format: int64
                      type: integer
                    value:
                      description: |-
                        value is the taint value the toleration matches to.
                        If the operator is Exists, the value should be empty, otherwise just a regular string.
                      type: string
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              ttlSecondsAfterFailure:
                description: |-
                  ttlSecondsAfterFailure is how long they stay after any other end. It is defaulted in the same way, and
                  the operator's setting is 86400 unless it was changed.
                format: int32
                minimum: 0
                type: integer
              ttlSecondsAfterFinished:
                description: |-
                  ttlSecondsAfterFinished is how long they stay after a success. An action takes the default from its
                  config, and a config from the operator's setting, which is 600 unless it was changed.
                format: int32
                minimum: 0
                type: integer
              volumeSize:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  volumeSize gives each run a volume claim of this size for /workspace, which its attempts share.
                  Without it, each attempt has an emptyDir.
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
