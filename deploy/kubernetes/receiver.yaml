# Point your Ingress or Gateway at this Service. GitHub needs only /webhook.
apiVersion: v1
kind: Service
metadata:
  name: receiver
spec:
  selector: { app: receiver }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: receiver
spec:
  replicas: 2
  selector:
    matchLabels: { app: receiver }
  template:
    metadata:
      labels: { app: receiver }
    spec:
      containers:
        - name: issuesmith
          image: issuesmith-receiver
          ports:
            - { name: http, containerPort: 8000 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 10
          # Keep answering until the Service has stopped sending deliveries here.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 512Mi }
