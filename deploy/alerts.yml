# Prometheus rules, for a scrape job named issuesmith. Every receiver reports the same figures
# from Redis, so those are taken with max, not sum.
groups:
  - name: issuesmith
    rules:
      - alert: IssuesmithDown
        expr: absent(up{job="issuesmith"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No receiver answers, or the scraper's token is wrong.

      - alert: IssuesmithNotAccepting
        expr: min(issuesmith_redis_up) == 0 or min(issuesmith_set_up) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A receiver has no Redis or no credentials. Run issuesmith doctor.

      - alert: IssuesmithRefusesEveryDelivery
        expr: |
          sum(increase(issuesmith_webhook_answers_total{code="401"}[1h])) > 2
          and sum(increase(issuesmith_webhook_answers_total{code=~"2.."}[1h])) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Every signature is wrong. Is the webhook secret the App's?

      - alert: IssuesmithHearsNothing
        expr: sum(increase(issuesmith_webhook_answers_total{code=~"2.."}[7d])) == 0
        for: 1d
        labels: { severity: warning }
        annotations:
          summary: No event has arrived for days. Run issuesmith doctor to test the webhook URL.

      - alert: IssuesmithNoWorker
        expr: max by (queue) (issuesmith_workers) == 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: No worker takes the {{ $labels.queue }} queue.

      - alert: IssuesmithJobsLate
        expr: max by (queue) (issuesmith_oldest_job_age_seconds) > 1800
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A {{ $labels.queue }} job is {{ $value | humanizeDuration }} old.

      - alert: IssuesmithJobsSetAside
        expr: max(issuesmith_jobs_set_aside) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Jobs that need a person: {{ $value }}. See /status."

      - alert: IssuesmithMostJobsStop
        expr: |
          sum(max by (kind) (increase(issuesmith_jobs_total{status="stopped"}[6h])))
          > (sum(max by (kind) (increase(issuesmith_jobs_total{status="done"}[6h]))) or vector(0)) + 3
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: GitHub refuses more jobs than get done. See the reasons on /status.

      - alert: IssuesmithRateLimitLow
        expr: min by (installation) (issuesmith_rate_limit_remaining) < 250
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Installation {{ $labels.installation }} has {{ $value }} requests left.

      - alert: IssuesmithBrokenSettings
        expr: max(issuesmith_broken_settings) > 0
        for: 1d
        labels: { severity: info }
        annotations:
          summary: An invalid issuesmith.yml disables the App in a repository. /status names the file.
