---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    tenure.dev/installation: "true"
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clustercleanuppolicies.cleanup.tenure.dev
spec:
  group: cleanup.tenure.dev
  names:
    categories:
    - tenure
    kind: ClusterCleanupPolicy
    listKind: ClusterCleanupPolicyList
    plural: clustercleanuppolicies
    shortNames:
    - clustercleanup
    singular: clustercleanuppolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.lastRun.deleted
      name: Deleted
      type: integer
    - jsonPath: .status.lastExecutionTime
      name: Last run
      type: date
    - jsonPath: .status.nextExecutionTime
      name: Next run
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ClusterCleanupPolicy deletes matching objects anywhere in the
          cluster, on a schedule.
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
            description: spec says what to delete, and when.
            properties:
              conditions:
                description: conditions must all be true of an object for it to be
                  deleted.
                items:
                  description: Condition is a test of one object.
                  properties:
                    expression:
                      description: |-
                        expression is CEL that gives a bool, over object, namespaceObject (null for a cluster-scoped object)
                        and now. An object that it fails on is kept, and counted as failed.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    name:
                      description: name identifies the condition in messages.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - expression
                  - name
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                maxItems: 32
                nullable: true
                type: array
                x-kubernetes-list-type: atomic
              deletionPropagationPolicy:
                description: deletionPropagationPolicy says what becomes of a deleted
                  object's dependents. It defaults to Background.
                enum:
                - Background
                - Foreground
                - Orphan
                type: string
              dryRun:
                description: dryRun reports in status.lastRun what each run would
                  delete, and deletes nothing.
                nullable: true
                type: boolean
              exclude:
                description: exclude takes objects out of the match.
                nullable: true
                properties:
                  all:
                    description: all selects an object that passes every filter.
                    items:
                      description: Filter is one entry of a Match.
                      properties:
                        resources:
                          description: resources describes the objects that pass.
                          properties:
                            annotations:
                              description: annotations must all be on the object.
                                Keys and values are globs.
                              maxProperties: 64
                              nullable: true
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            kinds:
                              description: kinds are spelt as for Kyverno ("Pod",
                                "apps/v1/Deployment") or kubectl ("deploy", "jobs.batch").
                              items:
                                maxLength: 384
                                type: string
                              maxItems: 64
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            names:
                              description: names are globs, one of which the object's
                                name must match.
                              items:
                                maxLength: 253
                                type: string
                              maxItems: 256
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            namespaceSelector:
                              description: namespaceSelector tests the labels of the
                                object's namespace. For a Namespace, those are its
                                own.
                              nullable: true
                              properties:
                                matchExpressions:
                                  description: matchExpressions must all hold.
                                  items:
                                    description: Requirement is a test of one label.
                                    properties:
                                      key:
                                        description: key is the label's name.
                                        maxLength: 317
                                        type: string
                                      operator:
                                        description: operator relates the label to
                                          values.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: values are needed for In and
                                          NotIn, and not allowed otherwise.
                                        items:
                                          maxLength: 63
                                          type: string
                                        maxItems: 256
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 64
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  description: matchLabels must all be present. Keys
                                    and values are globs.
                                  maxProperties: 64
                                  nullable: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                              x-kubernetes-map-type: atomic
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: namespaces are globs, one of which the
                                object's namespace must match. For a Namespace, that
                                is its name.
                              items:
                                maxLength: 63
                                type: string
                              maxItems: 256
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: selector tests the object's labels.
                              nullable: true
                              properties:
                                matchExpressions:
                                  description: matchExpressions must all hold.
                                  items:
                                    description: Requirement is a test of one label.
                                    properties:
                                      key:
                                        description: key is the label's name.
                                        maxLength: 317
                                        type: string
                                      operator:
                                        description: operator relates the label to
                                          values.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: values are needed for In and
                                          NotIn, and not allowed otherwise.
                                        items:
                                          maxLength: 63
                                          type: string
                                        maxItems: 256
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 64
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  description: matchLabels must all be present. Keys
                                    and values are globs.
                                  maxProperties: 64
                                  nullable: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                              x-kubernetes-map-type: atomic
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - resources
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  any:
                    description: any selects an object that passes at least one filter.
                    items:
                      description: Filter is one entry of a Match.
                      properties:
                        resources:
                          description: resources describes the objects that pass.
                          properties:
                            annotations:
                              description: annotations must all be on the object.
                                Keys and values are globs.
                              maxProperties: 64
                              nullable: true
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            kinds:
                              description: kinds are spelt as for Kyverno ("Pod",
                                "apps/v1/Deployment") or kubectl ("deploy", "jobs.batch").
                              items:
                                maxLength: 384
                                type: string
                              maxItems: 64
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            names:
                              description: names are globs, one of which the object's
                                name must match.
                              items:
                                maxLength: 253
                                type: string
                              maxItems: 256
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            namespaceSelector:
                              description: namespaceSelector tests the labels of the
                                object's namespace. For a Namespace, those are its
                                own.
                              nullable: true
                              properties:
                                matchExpressions:
                                  description: matchExpressions must all hold.
                                  items:
                                    description: Requirement is a test of one label.
                                    properties:
                                      key:
                                        description: key is the label's name.
                                        maxLength: 317
                                        type: string
                                      operator:
                                        description: operator relates the label to
                                          values.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: values are needed for In and
                                          NotIn, and not allowed otherwise.
                                        items:
                                          maxLength: 63
                                          type: string
                                        maxItems: 256
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 64
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  description: matchLabels must all be present. Keys
                                    and values are globs.
                                  maxProperties: 64
                                  nullable: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                              x-kubernetes-map-type: atomic
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: namespaces are globs, one of which the
                                object's namespace must match. For a Namespace, that
                                is its name.
                              items:
                                maxLength: 63
                                type: string
                              maxItems: 256
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: selector tests the object's labels.
                              nullable: true
                              properties:
                                matchExpressions:
                                  description: matchExpressions must all hold.
                                  items:
                                    description: Requirement is a test of one label.
                                    properties:
                                      key:
                                        description: key is the label's name.
                                        maxLength: 317
                                        type: string
                                      operator:
                                        description: operator relates the label to
                                          values.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: values are needed for In and
                                          NotIn, and not allowed otherwise.
                                        items:
                                          maxLength: 63
                                          type: string
                                        maxItems: 256
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 64
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  description: matchLabels must all be present. Keys
                                    and values are globs.
                                  maxProperties: 64
                                  nullable: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                              x-kubernetes-map-type: atomic
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - resources
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
                x-kubernetes-preserve-unknown-fields: true
              match:
                description: match selects the objects to delete.
                properties:
                  all:
                    description: all selects an object that passes every filter.
                    items:
                      description: Filter is one entry of a Match.
                      properties:
                        resources:
                          description: resources describes the objects that pass.
                          properties:
                            annotations:
                              description: annotations must all be on the object.
                                Keys and values are globs.
                              maxProperties: 64
                              nullable: true
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            kinds:
                              description: kinds are spelt as for Kyverno ("Pod",
                                "apps/v1/Deployment") or kubectl ("deploy", "jobs.batch").
                              items:
                                maxLength: 384
                                type: string
                              maxItems: 64
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            names:
                              description: names are globs, one of which the object's
                                name must match.
                              items:
                                maxLength: 253
                                type: string
                              maxItems: 256
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            namespaceSelector:
                              description: namespaceSelector tests the labels of the
                                object's namespace. For a Namespace, those are its
                                own.
                              nullable: true
                              properties:
                                matchExpressions:
                                  description: matchExpressions must all hold.
                                  items:
                                    description: Requirement is a test of one label.
                                    properties:
                                      key:
                                        description: key is the label's name.
                                        maxLength: 317
                                        type: string
                                      operator:
                                        description: operator relates the label to
                                          values.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: values are needed for In and
                                          NotIn, and not allowed otherwise.
                                        items:
                                          maxLength: 63
                                          type: string
                                        maxItems: 256
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 64
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  description: matchLabels must all be present. Keys
                                    and values are globs.
                                  maxProperties: 64
                                  nullable: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                              x-kubernetes-map-type: atomic
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: namespaces are globs, one of which the
                                object's namespace must match. For a Namespace, that
                                is its name.
                              items:
                                maxLength: 63
                                type: string
                              maxItems: 256
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: selector tests the object's labels.
                              nullable: true
                              properties:
                                matchExpressions:
                                  description: matchExpressions must all hold.
                                  items:
                                    description: Requirement is a test of one label.
                                    properties:
                                      key:
                                        description: key is the label's name.
                                        maxLength: 317
                                        type: string
                                      operator:
                                        description: operator relates the label to
                                          values.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: values are needed for In and
                                          NotIn, and not allowed otherwise.
                                        items:
                                          maxLength: 63
                                          type: string
                                        maxItems: 256
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 64
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  description: matchLabels must all be present. Keys
                                    and values are globs.
                                  maxProperties: 64
                                  nullable: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                              x-kubernetes-map-type: atomic
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - resources
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  any:
                    description: any selects an object that passes at least one filter.
                    items:
                      description: Filter is one entry of a Match.
                      properties:
                        resources:
                          description: resources describes the objects that pass.
                          properties:
                            annotations:
                              description: annotations must all be on the object.
                                Keys and values are globs.
                              maxProperties: 64
                              nullable: true
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            kinds:
                              description: kinds are spelt as for Kyverno ("Pod",
                                "apps/v1/Deployment") or kubectl ("deploy", "jobs.batch").
                              items:
                                maxLength: 384
                                type: string
                              maxItems: 64
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            names:
                              description: names are globs, one of which the object's
                                name must match.
                              items:
                                maxLength: 253
                                type: string
                              maxItems: 256
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            namespaceSelector:
                              description: namespaceSelector tests the labels of the
                                object's namespace. For a Namespace, those are its
                                own.
                              nullable: true
                              properties:
                                matchExpressions:
                                  description: matchExpressions must all hold.
                                  items:
                                    description: Requirement is a test of one label.
                                    properties:
                                      key:
                                        description: key is the label's name.
                                        maxLength: 317
                                        type: string
                                      operator:
                                        description: operator relates the label to
                                          values.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: values are needed for In and
                                          NotIn, and not allowed otherwise.
                                        items:
                                          maxLength: 63
                                          type: string
                                        maxItems: 256
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 64
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  description: matchLabels must all be present. Keys
                                    and values are globs.
                                  maxProperties: 64
                                  nullable: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                              x-kubernetes-map-type: atomic
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: namespaces are globs, one of which the
                                object's namespace must match. For a Namespace, that
                                is its name.
                              items:
                                maxLength: 63
                                type: string
                              maxItems: 256
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: selector tests the object's labels.
                              nullable: true
                              properties:
                                matchExpressions:
                                  description: matchExpressions must all hold.
                                  items:
                                    description: Requirement is a test of one label.
                                    properties:
                                      key:
                                        description: key is the label's name.
                                        maxLength: 317
                                        type: string
                                      operator:
                                        description: operator relates the label to
                                          values.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: values are needed for In and
                                          NotIn, and not allowed otherwise.
                                        items:
                                          maxLength: 63
                                          type: string
                                        maxItems: 256
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 64
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  description: matchLabels must all be present. Keys
                                    and values are globs.
                                  maxProperties: 64
                                  nullable: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                              x-kubernetes-map-type: atomic
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - resources
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
                x-kubernetes-preserve-unknown-fields: true
              maxDeletions:
                description: |-
                  maxDeletions holds, whole, any run that would delete more objects. Without it, a new or edited policy
                  is held the first time that it would delete more than 100 objects, or anything data-bearing.
                format: int32
                minimum: 0
                type: integer
              olderThan:
                description: olderThan keeps objects that were created less than this
                  long ago, such as "90m", "2d" or "1w".
                maxLength: 63
                minLength: 1
                nullable: true
                type: string
              schedule:
                description: |-
                  schedule is five cron fields, a descriptor such as "@daily", or "@every 90m". It defaults to the
                  operator's setting: hourly, at a minute derived from the policy's name, unless that was changed.
                maxLength: 256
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
              startingDeadlineSeconds:
                description: |-
                  startingDeadlineSeconds skips a tick that cannot start within this time. Without it, any number of
                  missed ticks gives one catch-up run.
                format: int32
                minimum: 0
                type: integer
              suspend:
                description: suspend stops all runs, and one that is under way.
                type: boolean
              timeZone:
                description: timeZone is the IANA zone that schedule is read in, such
                  as "Europe/Paris". It defaults to UTC.
                maxLength: 64
                type: string
            required:
            - match
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            default:
              observedGeneration: -1
            description: status reports the last run and the next.
            properties:
              approvedSelection:
                description: |-
                  approvedSelection identifies the selection that a hold was last approved under. While the spec still
                  selects the same, a policy with no maxDeletions is not held again.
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
              held:
                description: held describes a run that waits for approval.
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
              lastExecutionTime:
                description: lastExecutionTime is when the last run started.
                format: date-time
                type: string
              lastHandledRun:
                description: lastHandledRun repeats the tenure.dev/run annotation
                  once it has been acted on.
                maxLength: 256
                type: string
              lastRun:
                description: lastRun is the result of the last run.
                properties:
                  deleted:
                    description: deleted counts the objects that the run deleted.
                    format: int32
                    type: integer
                  duration:
                    description: duration is how long the run took.
                    type: string
                  failed:
                    description: failed counts the objects that could not be judged
                      or deleted.
                    format: int32
                    type: integer
                  generation:
                    description: generation is that of the spec which was run.
                    format: int64
                    type: integer
                  matched:
                    description: matched counts the objects that the policy selected,
                      or could not judge.
                    format: int32
                    type: integer
                  sample:
                    description: sample gives examples of each outcome, failures first.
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
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                  spared:
                    description: spared counts the objects that were protected, were
                      already going or gone, or had stopped matching.
                    format: int32
                    type: integer
                  trigger:
                    description: trigger is what started the run.
                    enum:
                    - Schedule
                    - Request
                    - Approval
                    type: string
                  unread:
                    description: unread lists the first of the places that the run
                      could not look in.
                    items:
                      description: Unread is a list request that failed.
                      properties:
                        kind:
                          description: kind is the kind that was asked for, with its
                            group.
                          maxLength: 384
                          type: string
                        message:
                          description: message gives the details.
                          maxLength: 1024
                          type: string
                        namespace:
                          description: namespace is empty for a request across the
                            cluster.
                          maxLength: 63
                          type: string
                        reason:
                          description: reason is the cause, in one CamelCase word.
                          maxLength: 64
                          type: string
                      required:
                      - kind
                      - message
                      - reason
                      type: object
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                  wouldDelete:
                    description: wouldDelete counts the objects that only dryRun or
                      a hold has kept.
                    format: int32
                    type: integer
                required:
                - deleted
                - duration
                - failed
                - generation
                - matched
                - spared
                - trigger
                type: object
              nextExecutionTime:
                description: nextExecutionTime is the next tick. It is absent while
                  the policy is suspended.
                format: date-time
                type: string
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
