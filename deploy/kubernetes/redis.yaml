apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: { app: redis }
  ports:
    - port: 6379
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  selector:
    matchLabels: { app: redis }
  template:
    metadata:
      labels: { app: redis }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: redis
          image: valkey/valkey:8-alpine
          args:
            [valkey-server, --requirepass, $(REDIS_PASSWORD), --appendonly, "yes",
             --appendfsync, always, --save, "", --maxmemory, 512mb, --maxmemory-policy, noeviction]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: { name: issuesmith, key: REDIS_PASSWORD }
          readinessProbe:
            tcpSocket: { port: 6379 }
          resources:
            requests: { cpu: 50m, memory: 512Mi }
            # Over twice maxmemory: an append-only file rewrite forks, and can copy every page.
            limits: { memory: 1280Mi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 2Gi }
