# Runs the `large` summary adapter on vLLM, on an NVIDIA GPU; see docs/model-servers.md.
#   docker compose -f compose.yaml -f compose.vllm.yaml up -d
services:
  model-worker:
    environment:
      ISSUESMITH_SUMMARY_ADAPTER: large
      ISSUESMITH_ENGINE: openai
      ISSUESMITH_ENGINE_URL: http://vllm:8000/v1
      ISSUESMITH_ENGINE_MODEL: issuesmith-summary

  # It publishes no port, so only the other services can reach it.
  vllm:
    image: vllm/vllm-openai:v0.36.0
    command:
      - HuggingFaceTB/SmolLM2-1.7B-Instruct
      - --revision=31b70e2e869a7173562077fd711b654946d38674
      - --max-model-len=2048
      - --enable-lora
      - --lora-modules=issuesmith-summary=/adapter
    environment:
      VLLM_NO_USAGE_STATS: "1"
    restart: unless-stopped
    shm_size: 1gb
    volumes:
      - ../models/issuesmith_models/adapters/summary/large:/adapter:ro
      - vllm-cache:/root/.cache
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

volumes:
  vllm-cache:
