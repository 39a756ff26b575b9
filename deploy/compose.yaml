# Settings go in .env beside this file; see docs/deploying.md.
#   docker compose up -d
#   docker compose --profile gpu up -d --scale model-worker=0
name: issuesmith

x-part: &part
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    ISSUESMITH_REDIS_URL: redis://redis:6379/0
    ISSUESMITH_OPERATOR_TOKEN: ${ISSUESMITH_OPERATOR_TOKEN:?put a long random one in .env}
  depends_on:
    redis: { condition: service_healthy }
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 2m

services:
  redis:
    image: valkey/valkey:8-alpine
    command: [valkey-server, --appendonly, "yes", --appendfsync, always, --save, ""]
    restart: unless-stopped
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 5s

  receiver:
    <<: *part
    build: { context: .., dockerfile: deploy/Dockerfile, target: receiver }
    # Put your TLS proxy or tunnel in front of this port.
    ports: ["127.0.0.1:8000:8000"]

  quick-worker:
    <<: *part
    build: { context: .., dockerfile: deploy/Dockerfile, target: worker-cpu }
    command: [worker, --queues, quick]

  model-worker:
    <<: *part
    build: { context: .., dockerfile: deploy/Dockerfile, target: worker-cpu }
    command: [worker, --queues, model]
    volumes: ["cache:/cache"]

  gpu-worker:
    <<: *part
    profiles: [gpu]
    build: { context: .., dockerfile: deploy/Dockerfile, target: worker-cuda }
    command: [worker, --queues, model]
    volumes: ["cache:/cache"]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

volumes:
  redis:
  cache:
