# A patch: what the receiver and the workers have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # A Service named issuesmith would otherwise set ISSUESMITH_PORT.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: issuesmith
          envFrom:
            - secretRef: { name: issuesmith }
            - secretRef: { name: github-app, optional: true } # The file that /setup offers.
          env:
            - { name: ISSUESMITH_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@redis:6379/0" }
            - { name: ISSUESMITH_LOG_FORMAT, value: json }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
