apiVersion: v1
kind: Namespace
metadata: {name: NAME}
---
apiVersion: v1
kind: Namespace
metadata: {name: NAME-copies}
---
apiVersion: v1
kind: Secret
metadata: {name: shared, namespace: NAME}
stringData: {greeting: hello}
