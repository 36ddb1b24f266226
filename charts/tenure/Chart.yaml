apiVersion: v2
name: tenure
description: Installs a cluster's objects, keeps them as declared, and removes them when their time is up.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [gitops, cleanup, ttl, operator]
