# One model worker for each 20 queued jobs. The queue is ten Redis lists, one for each priority,
# so KEDA reads its length from Prometheus.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: model-worker
spec:
  scaleTargetRef: { name: model-worker }
  minReplicaCount: 1
  maxReplicaCount: 4
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: { stabilizationWindowSeconds: 900 } # A new worker must fetch its models.
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring.svc:9090
        query: max(issuesmith_queue_length{queue="model"})
        threshold: "20"
