# Needs a Secret named issuesmith, KEDA, and GPU nodes; see docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: issuesmith
resources:
  - redis.yaml
  - receiver.yaml
  - workers.yaml
  - scaling.yaml
# components: [vllm]
patches:
  - path: every-part.yaml
    target: { kind: Deployment, labelSelector: app!=vllm }
images:
  - { name: issuesmith-receiver, newName: registry.example.com/issuesmith-receiver, newTag: 0.1.0 }
  - { name: issuesmith-worker-cpu, newName: registry.example.com/issuesmith-worker-cpu, newTag: 0.1.0 }
  - { name: issuesmith-worker-cuda, newName: registry.example.com/issuesmith-worker-cuda, newTag: 0.1.0 }
