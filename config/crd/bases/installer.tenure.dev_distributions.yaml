---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    tenure.dev/installation: "true"
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: distributions.installer.tenure.dev
spec:
  group: installer.tenure.dev
  names:
    categories:
    - tenure
    kind: Distribution
    listKind: DistributionList
    plural: distributions
    shortNames:
    - dist
    singular: distribution
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.targets
      name: Targets
      type: integer
    - jsonPath: .status.copies
      name: Copies
      type: integer
    - jsonPath: .status.synced
      name: Synced
      type: integer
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
        description: Distribution keeps Secrets, ConfigMaps and RoleBindings in other
          namespaces.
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
            description: spec says what to keep where.
            properties:
              adopt:
                description: adopt takes over, in place, an object that has a copy's
                  name. Without it, that is a conflict.
                type: boolean
              configMaps:
                description: configMaps are the ConfigMaps to copy from the distribution's
                  own namespace.
                items:
                  description: Source names a Secret or a ConfigMap.
                  properties:
                    name:
                      description: name is the name of the source, and of its copies.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              copyAnnotations:
                description: copyAnnotations does the same for annotations.
                items:
                  maxLength: 317
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              copyLabels:
                description: |-
                  copyLabels lists the labels that copies take from their sources. They take no others. "*" stands for
                  all but those by which Tenure, Argo CD, Flux, Helm and the like track or keep an object.
                items:
                  maxLength: 317
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              maxDeletions:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  maxDeletions, a count or a percentage of the copies, holds any larger withdrawal for approval. Without
                  it, a withdrawal is held if it would take every copy, or more than half and at least five.
                x-kubernetes-int-or-string: true
              namespaceSelector:
                description: |-
                  namespaceSelector adds every namespace that its matchLabels and matchExpressions select, and {} selects
                  all. The account must be allowed to list namespaces.
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-preserve-unknown-fields: true
              roleBindings:
                description: roleBindings are made in every target, the distribution's
                  own namespace too if it is one.
                items:
                  description: RoleBinding describes the binding that each target
                    gets.
                  properties:
                    name:
                      description: name is the binding's name.
                      maxLength: 253
                      minLength: 1
                      type: string
                    roleRef:
                      description: roleRef names a ClusterRole, or a Role that each
                        target has. A change makes the bindings anew.
                      properties:
                        apiGroup:
                          description: apiGroup is the group for the resource being
                            referenced
                          type: string
                        kind:
                          description: kind is the type of resource being referenced
                          type: string
                        name:
                          description: name is the name of resource being referenced
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                      x-kubernetes-map-type: atomic
                    subjects:
                      description: subjects get the role. A service account with no
                        namespace is the one of that name in each target.
                      items:
                        description: |-
                          Subject contains a reference to the object or user identities a role binding applies to.  This can either hold a direct API object reference,
                          or a value for non-objects such as user and group names.
                        properties:
                          apiGroup:
                            description: |-
                              apiGroup holds the API group of the referenced subject.
                              Defaults to "" for ServiceAccount subjects.
                              Defaults to "rbac.authorization.k8s.io" for User and Group subjects.
                            type: string
                          kind:
                            description: |-
                              kind of object being referenced. Values defined by this API group are "User", "Group", and "ServiceAccount".
                              If the Authorizer does not recognized the kind value, the Authorizer should report an error.
                            type: string
                          name:
                            description: name of the object being referenced.
                            type: string
                          namespace:
                            description: |-
                              namespace of the referenced object.  If the object kind is non-namespace, such as "User" or "Group", and this value is not empty
                              the Authorizer should report an error.
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                        x-kubernetes-map-type: atomic
                      maxItems: 256
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - name
                  - roleRef
                  - subjects
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              secrets:
                description: secrets are the Secrets to copy from the distribution's
                  own namespace.
                items:
                  description: Source names a Secret or a ConfigMap.
                  properties:
                    name:
                      description: name is the name of the source, and of its copies.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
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
              suspend:
                description: suspend stops copying, repair and withdrawal. Deleting
                  the distribution still removes its copies.
                type: boolean
              targetNamespaces:
                description: targetNamespaces names namespaces that get copies. One
                  that is missing makes Ready false.
                items:
                  maxLength: 63
                  minLength: 1
                  type: string
                maxItems: 5000
                type: array
                x-kubernetes-list-type: atomic
            type: object
          status:
            default:
              observedGeneration: -1
            description: status says how the copies stand.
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
              copies:
                description: copies counts the copies that they are to have.
                format: int32
                type: integer
              failures:
                description: failures gives the first of the sources that cannot be
                  used, and of the copies that cannot be made or removed.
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
              held:
                description: held describes a withdrawal that waits for approval.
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
              lastHandledRun:
                description: lastHandledRun repeats the tenure.dev/run annotation
                  once it has been acted on.
                maxLength: 256
                type: string
              missingNamespaces:
                description: missingNamespaces names the listed namespaces that do
                  not exist.
                items:
                  maxLength: 63
                  type: string
                maxItems: 5000
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              spared:
                description: spared gives the first of the copies that are no longer
                  wanted, and that a keep mark protects.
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
              synced:
                description: synced counts those that are equal to their source.
                format: int32
                type: integer
              targets:
                description: targets counts the namespaces that are to have copies,
                  but for missing and terminating ones.
                format: int32
                type: integer
              withdrawalBase:
                description: |-
                  withdrawalBase is how many copies there were when a withdrawal could not be judged. That withdrawal is
                  measured against it, so that copies made since do not make it look smaller.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
