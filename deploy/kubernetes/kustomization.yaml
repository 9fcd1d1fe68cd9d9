apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tao
resources: [settings.yaml, init.yaml, leaders.yaml, followers.yaml]
images:
  # Where you pushed the image that the Dockerfile builds.
  - {name: tao, newName: registry.example.com/tao, newTag: 0.1.0}
