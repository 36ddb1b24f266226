# Deletes ConfigMaps that are labelled as scratch. With no schedule it runs hourly, at a minute that follows from its name.
apiVersion: cleanup.tenure.dev/v1alpha1
kind: CleanupPolicy
metadata:
  name: scratch-configmaps
spec:
  match:
    any:
    - resources:
        kinds: [ConfigMap]
        selector:
          matchLabels: {scratch: "true"}
