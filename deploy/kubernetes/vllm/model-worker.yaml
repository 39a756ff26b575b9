# A patch: the model workers run on CPUs, and send their prompts to vLLM.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: model-worker
spec:
  template:
    spec:
      tolerations: null
      containers:
        - name: issuesmith
          image: issuesmith-worker-cpu
          env:
            - { name: ISSUESMITH_SUMMARY_ADAPTER, value: large }
            - { name: ISSUESMITH_ENGINE, value: openai }
            - { name: ISSUESMITH_ENGINE_URL, value: "http://vllm:8000/v1" }
            - { name: ISSUESMITH_ENGINE_MODEL, value: issuesmith-summary }
          resources:
            requests: { memory: 3Gi }
            limits: { memory: 3Gi, nvidia.com/gpu: null }
