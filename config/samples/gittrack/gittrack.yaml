# Keeps the namespace equal to the folder "production". Deleting the track leaves everything running.
apiVersion: gittrack.tenure.dev/v1alpha1
kind: GitTrack
metadata:
  name: shop
spec:
  repository: https://git.example.com/shop/deploy.git
  reference: main
  subPath: production
