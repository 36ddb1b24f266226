# Made from config/default by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    tenure.dev/installation: "true"
  name: gittracks.gittrack.tenure.dev
spec:
  group: gittrack.tenure.dev
  names:
    categories:
    - tenure
    kind: GitTrack
    listKind: GitTrackList
    plural: gittracks
    shortNames:
    - gt
    singular: gittrack
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.objectsDiscovered
      name: Objects
      type: integer
    - jsonPath: .status.objectsInSync
      name: In sync
      type: integer
    - jsonPath: .status.objectsHealthy
      name: Healthy
      type: integer
    - jsonPath: .spec.ownershipMode
      name: Mode
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.repository
      name: Repository
      priority: 1
      type: string
    - jsonPath: .status.commit
      name: Commit
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GitTrack keeps objects in its own namespace equal to a folder
          in git.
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
            description: spec says which manifests to apply, and how.
            properties:
              adopt:
                description: |-
                  adopt takes over the declared objects that Flux, Argo CD, Helm or another tool manages, with that tool's
                  fields, and removes its tracking marks. Objects that nothing manages are adopted without it.
                type: boolean
              deployKey:
                description: deployKey names the Secret that holds the repository's
                  credentials or its private CA.
                properties:
                  key:
                    description: |-
                      key is the entry that holds the private key, or "user:password". Without it, the usual entries are
                      read: identity or ssh-privatekey, or username and password, or bearerToken.
                    maxLength: 253
                    type: string
                  secretName:
                    description: secretName is the Secret's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                  secretNamespace:
                    description: secretNamespace is the Secret's namespace. A ClusterGitTrack
                      needs it, and a GitTrack always uses its own.
                    maxLength: 63
                    type: string
                  type:
                    description: type follows from the repository's address if it
                      is left out.
                    enum:
                    - SSH
                    - HTTPBasicAuth
                    type: string
                required:
                - secretName
                type: object
                x-kubernetes-preserve-unknown-fields: true
              dryRun:
                description: dryRun reports in status.preview what would be created,
                  changed and pruned, and writes no object.
                type: boolean
              exclude:
                description: exclude leaves out the files and folders that match one
                  of these globs. It wins over include.
                items:
                  maxLength: 256
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              ignoreFields:
                description: ignoreFields names fields that are set when an object
                  is made, and are left alone from then on.
                items:
                  description: IgnoreRule names fields of the objects that match all
                    of its other entries.
                  properties:
                    group:
                      description: group limits the rule to one API group, such as
                        "apps".
                      maxLength: 253
                      type: string
                    kind:
                      description: kind limits the rule to one kind, such as "Deployment".
                      maxLength: 63
                      type: string
                    name:
                      description: name limits the rule to the objects of one name.
                      maxLength: 253
                      type: string
                    namespace:
                      description: namespace limits the rule to one namespace.
                      maxLength: 63
                      type: string
                    paths:
                      description: paths are JSON pointers such as "/spec/replicas",
                        in which * stands for every item of a list.
                      items:
                        maxLength: 512
                        type: string
                      maxItems: 32
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - paths
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              include:
                description: include limits the track to the files that match one
                  of these globs, which are relative to subPath.
                items:
                  maxLength: 256
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              interval:
                description: |-
                  interval is the time between two looks at the repository, such as "30s" or "1h". It defaults to "1m".
                  With "0s", only the tenure.dev/run annotation, a changed spec and a restart of the operator fetch.
                maxLength: 63
                type: string
              maxDeletions:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  maxDeletions holds a prune of more objects than this count, or this percentage of the track's objects.
                  Without it, a prune is held if it would take everything, or more than half and at least five objects.
                x-kubernetes-int-or-string: true
              ownershipMode:
                description: |-
                  ownershipMode says what deleting the track does. In Annotation mode its objects stay, and in
                  OwnerReference mode they go with it. It defaults to the operator's setting: Annotation, unless that was changed.
                enum:
                - Annotation
                - OwnerReference
                type: string
              prune:
                description: prune deletes the objects that have left git. It defaults
                  to true.
                type: boolean
              reference:
                description: reference is a branch, a tag or a full commit id. Without
                  it, the track follows the remote's HEAD.
                maxLength: 256
                type: string
              repository:
                description: repository is an https://, http:// or ssh:// address,
                  or one like git@host:team/deploy.git.
                maxLength: 2048
                minLength: 1
                type: string
              serviceAccountName:
                description: |-
                  serviceAccountName is the account whose rights the work runs with. The author must be allowed to
                  impersonate it. Only a cluster admin may leave it out, and the work then runs as Tenure's admin account.
                maxLength: 253
                type: string
              serviceAccountNamespace:
                description: |-
                  serviceAccountNamespace is the namespace of that account. Cluster-scoped kinds need it with
                  serviceAccountName. Namespaced kinds always use their own namespace.
                maxLength: 63
                type: string
              subPath:
                description: subPath is the folder or the one file to read. Without
                  it, the whole repository is read.
                maxLength: 1024
                type: string
              suspend:
                description: suspend stops fetching, applying, drift repair and pruning.
                type: boolean
              targetNamespace:
                description: targetNamespace is for the objects that name no namespace.
                  A GitTrack always uses its own.
                maxLength: 63
                type: string
            required:
            - repository
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            default:
              observedGeneration: -1
            description: status reports how far the cluster is equal to git.
            properties:
              appliedCommit:
                description: appliedCommit is the last commit whose objects were all
                  applied.
                maxLength: 64
                type: string
              commit:
                description: commit is the last commit that was read. The counts and
                  lists below describe it.
                maxLength: 64
                type: string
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
              failures:
                description: failures are the first of the files that could not be
                  read and the objects that could not be applied or pruned.
                items:
                  description: Failure is a file that could not be read, or an object
                    that could not be applied or pruned.
                  properties:
                    file:
                      description: file is the path from the root of the repository.
                        An object that has left git has none.
                      maxLength: 1024
                      type: string
                    line:
                      description: line counts from 1, and is absent where the whole
                        file is meant.
                      format: int32
                      type: integer
                    message:
                      description: message gives the details.
                      maxLength: 1024
                      type: string
                    object:
                      description: object is absent if the file could not be read
                        far enough to tell.
                      properties:
                        group:
                          description: group is the API group, and is empty for the
                            core group.
                          maxLength: 253
                          type: string
                        kind:
                          description: kind is the object's kind.
                          maxLength: 63
                          type: string
                        name:
                          description: name is the object's name.
                          maxLength: 1024
                          type: string
                        namespace:
                          description: namespace is empty for a cluster-scoped object.
                          maxLength: 63
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    reason:
                      description: reason is the cause, in one CamelCase word.
                      maxLength: 64
                      type: string
                  required:
                  - message
                  - reason
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
              filesSkipped:
                description: filesSkipped counts the files and folders that were left
                  out because they are not manifests.
                format: int32
                type: integer
              held:
                description: held describes a prune or a recreation that waits for
                  approval.
                properties:
                  count:
                    description: count is how many objects would be deleted.
                    format: int32
                    type: integer
                  digest:
                    description: digest releases the hold, once, when the tenure.dev/approve
                      annotation repeats it. It never recurs.
                    maxLength: 64
                    type: string
                  reason:
                    description: reason says why the deletion looks like a mistake.
                    maxLength: 1024
                    type: string
                  sample:
                    description: sample names the first of them.
                    items:
                      description: ObjectRef names an object. It has no version and
                        no UID, so it stays true across upgrades and restores.
                      properties:
                        group:
                          description: group is the API group, and is empty for the
                            core group.
                          maxLength: 253
                          type: string
                        kind:
                          description: kind is the object's kind.
                          maxLength: 63
                          type: string
                        name:
                          description: name is the object's name.
                          maxLength: 1024
                          type: string
                        namespace:
                          description: namespace is empty for a cluster-scoped object.
                          maxLength: 63
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - count
                - digest
                - reason
                type: object
              kinds:
                description: kinds lists the kinds that the track may own objects
                  of, in the form "Deployment.apps".
                items:
                  maxLength: 317
                  type: string
                maxItems: 2000
                type: array
                x-kubernetes-list-type: atomic
              lastHandledRun:
                description: lastHandledRun repeats the tenure.dev/run annotation
                  once it has been acted on.
                maxLength: 256
                type: string
              objectsApplied:
                description: objectsApplied counts those that the track has made or
                  adopted, from this commit or an earlier one.
                format: int32
                type: integer
              objectsDiscovered:
                description: objectsDiscovered counts the objects that the commit
                  declares.
                format: int32
                type: integer
              objectsHealthy:
                description: objectsHealthy counts the applied objects that kstatus
                  finds current.
                format: int32
                type: integer
              objectsIgnored:
                description: |-
                  objectsIgnored counts those in sync that are no longer compared with git: the ones with the update
                  strategy "never", and Jobs that have had their one run.
                format: int32
                type: integer
              objectsInSync:
                description: objectsInSync counts those that need no change.
                format: int32
                type: integer
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              preview:
                description: preview is what the track would do. It is there while
                  spec.dryRun is set.
                properties:
                  change:
                    description: change counts the objects that would be updated,
                      adopted or recreated.
                    format: int32
                    type: integer
                  create:
                    description: create counts the objects that would be made.
                    format: int32
                    type: integer
                  hold:
                    description: hold says why the deletions would wait for approval,
                      if they would.
                    maxLength: 1024
                    type: string
                  prune:
                    description: prune counts the objects that would be deleted, once
                      any hold is approved.
                    format: int32
                    type: integer
                  sample:
                    description: sample names the first objects of each of the three
                      groups. The reason is what would be done.
                    items:
                      description: Finding says what happened to one object, and why.
                      properties:
                        message:
                          description: message gives the details.
                          maxLength: 1024
                          type: string
                        object:
                          description: object is the object concerned.
                          properties:
                            group:
                              description: group is the API group, and is empty for
                                the core group.
                              maxLength: 253
                              type: string
                            kind:
                              description: kind is the object's kind.
                              maxLength: 63
                              type: string
                            name:
                              description: name is the object's name.
                              maxLength: 1024
                              type: string
                            namespace:
                              description: namespace is empty for a cluster-scoped
                                object.
                              maxLength: 63
                              type: string
                          required:
                          - kind
                          - name
                          type: object
                        reason:
                          description: reason is the cause, in one CamelCase word.
                          maxLength: 64
                          type: string
                      required:
                      - object
                      - reason
                      type: object
                    maxItems: 60
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - change
                - create
                - prune
                type: object
              pruneBase:
                description: |-
                  pruneBase is how many objects the track owned before the prune that is still to be done came up. That
                  prune is measured against it, so that objects applied since do not make it look smaller.
                format: int32
                type: integer
              runOnce:
                description: runOnce records the Jobs that remove themselves, so that
                  each version of a manifest runs once.
                items:
                  description: RunRecord says that one version of a run-once object's
                    manifest has had its run.
                  properties:
                    digest:
                      description: digest identifies the version of the manifest.
                      maxLength: 64
                      type: string
                    object:
                      description: object names the object, which may be gone.
                      properties:
                        group:
                          description: group is the API group, and is empty for the
                            core group.
                          maxLength: 253
                          type: string
                        kind:
                          description: kind is the object's kind.
                          maxLength: 63
                          type: string
                        name:
                          description: name is the object's name.
                          maxLength: 1024
                          type: string
                        namespace:
                          description: namespace is empty for a cluster-scoped object.
                          maxLength: 63
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    unconfirmed:
                      description: unconfirmed is set from just before the object
                        is sent until the API server is known to have made it.
                      type: boolean
                  required:
                  - digest
                  - object
                  type: object
                maxItems: 500
                type: array
                x-kubernetes-list-type: atomic
              skipped:
                description: skipped are the first of them.
                items:
                  description: SkippedFile is a file or a folder that was left out
                    on purpose.
                  properties:
                    file:
                      description: file is the path from the root of the repository.
                      maxLength: 1024
                      type: string
                    reason:
                      description: reason says why.
                      maxLength: 1024
                      type: string
                  required:
                  - file
                  - reason
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
              spared:
                description: spared are the first of the objects that have left git
                  and are not pruned, with the reasons.
                items:
                  description: Finding says what happened to one object, and why.
                  properties:
                    message:
                      description: message gives the details.
                      maxLength: 1024
                      type: string
                    object:
                      description: object is the object concerned.
                      properties:
                        group:
                          description: group is the API group, and is empty for the
                            core group.
                          maxLength: 253
                          type: string
                        kind:
                          description: kind is the object's kind.
                          maxLength: 63
                          type: string
                        name:
                          description: name is the object's name.
                          maxLength: 1024
                          type: string
                        namespace:
                          description: namespace is empty for a cluster-scoped object.
                          maxLength: 63
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    reason:
                      description: reason is the cause, in one CamelCase word.
                      maxLength: 64
                      type: string
                  required:
                  - object
                  - reason
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
              unhealthy:
                description: unhealthy are the first of the objects that are not healthy,
                  with the reasons.
                items:
                  description: Finding says what happened to one object, and why.
                  properties:
                    message:
                      description: message gives the details.
                      maxLength: 1024
                      type: string
                    object:
                      description: object is the object concerned.
                      properties:
                        group:
                          description: group is the API group, and is empty for the
                            core group.
                          maxLength: 253
                          type: string
                        kind:
                          description: kind is the object's kind.
                          maxLength: 63
                          type: string
                        name:
                          description: name is the object's name.
                          maxLength: 1024
                          type: string
                        namespace:
                          description: namespace is empty for a cluster-scoped object.
                          maxLength: 63
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    reason:
                      description: reason is the cause, in one CamelCase word.
                      maxLength: 64
                      type: string
                  required:
                  - object
                  - reason
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
