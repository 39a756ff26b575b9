apiVersion: v1
kind: Service
metadata:
  name: vllm
spec:
  selector: { app: vllm }
  ports:
    - { port: 8000 }
---
# vLLM has no API key here, so only the model workers may connect.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: vllm
spec:
  podSelector:
    matchLabels: { app: vllm }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: model-worker }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vllm
  labels: { app: vllm }
spec:
  progressDeadlineSeconds: 1800
  strategy: { type: Recreate } # A rollout needs no spare GPU, and jobs wait meanwhile.
  selector:
    matchLabels: { app: vllm }
  template:
    metadata:
      labels: { app: vllm }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # The Service would otherwise set VLLM_PORT.
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      initContainers:
        - name: copy-adapter
          image: issuesmith-worker-cpu
          command:
            - sh
            - -c
            - cp /usr/local/lib/python3*/site-packages/issuesmith_models/adapters/summary/large/* /adapter
          volumeMounts:
            - { name: adapter, mountPath: /adapter }
      containers:
        - name: vllm
          image: vllm/vllm-openai:v0.36.0
          args:
            - HuggingFaceTB/SmolLM2-1.7B-Instruct
            - --revision=31b70e2e869a7173562077fd711b654946d38674
            - --max-model-len=2048
            - --enable-lora
            - --lora-modules=issuesmith-summary=/adapter
          env:
            - { name: VLLM_NO_USAGE_STATS, value: "1" }
          readinessProbe:
            httpGet: { path: /health, port: 8000 }
          resources:
            requests: { cpu: "2", memory: 8Gi, ephemeral-storage: 10Gi }
            limits: { memory: 16Gi, nvidia.com/gpu: 1 }
          volumeMounts:
            - { name: adapter, mountPath: /adapter, readOnly: true }
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - { name: adapter, emptyDir: {} }
        - { name: shared-memory, emptyDir: { medium: Memory } }
