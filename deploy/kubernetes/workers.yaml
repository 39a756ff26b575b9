# A worker is ready once it has signed in to Redis, so a rollout waits for its models. There is
# no liveness probe: it would restart every worker whenever Redis is away.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quick-worker
spec:
  selector:
    matchLabels: { app: quick-worker }
  template:
    metadata:
      labels: { app: quick-worker }
    spec:
      containers:
        - name: issuesmith
          image: issuesmith-worker-cpu
          args: [worker, --queues, quick]
          readinessProbe:
            exec: { command: [issuesmith, doctor, --probe] }
            periodSeconds: 30
            timeoutSeconds: 20
          resources:
            requests: { cpu: 200m, memory: 512Mi }
            limits: { memory: 2Gi }
---
# scaling.yaml sets the number of replicas.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: model-worker
spec:
  progressDeadlineSeconds: 1800
  # A rollout needs no spare GPU, and jobs wait meanwhile.
  strategy:
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  selector:
    matchLabels: { app: model-worker }
  template:
    metadata:
      labels: { app: model-worker }
    spec:
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: issuesmith
          image: issuesmith-worker-cuda
          args: [worker, --queues, model]
          readinessProbe:
            exec: { command: [issuesmith, doctor, --probe] }
            periodSeconds: 30
            timeoutSeconds: 20
          resources:
            requests: { cpu: "2", memory: 8Gi, ephemeral-storage: 10Gi }
            limits: { memory: 8Gi, nvidia.com/gpu: 1 }
          volumeMounts:
            - { name: cache, mountPath: /cache }
      volumes:
        - { name: cache, emptyDir: {} }
