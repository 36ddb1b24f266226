apiVersion: v2
name: own
description: A user's chart that ships Tenure's resources.
version: 1.0.0
