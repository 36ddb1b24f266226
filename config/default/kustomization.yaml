# All of Tenure. The chart is generated from this, and test/chart checks that the two agree.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../namespace
- ../crd
- ../policy
- ../rbac
- ../webhook
- ../manager
