# Moves the GPU from the model workers to one vLLM server; see docs/model-servers.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - server.yaml
patches:
  - path: model-worker.yaml
