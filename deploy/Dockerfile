# Three images: receiver, worker-cpu and worker-cuda. From the repository's root:
#   docker build -f deploy/Dockerfile --target receiver -t issuesmith-receiver .

FROM python:3.14-slim-trixie AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
RUN useradd --uid 10001 --create-home issuesmith \
    && install -d -o issuesmith /cache
RUN --mount=target=/source pip install --constraint /source/requirements.lock /source
WORKDIR /home/issuesmith
ENTRYPOINT ["issuesmith"]

FROM base AS receiver
USER 10001
ENV ISSUESMITH_HOST=0.0.0.0
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["receiver"]

# Base models are downloaded on the first start. Keep /cache on a volume.
FROM base AS worker
ENV ISSUESMITH_CACHE_DIR=/cache/issuesmith HF_HOME=/cache/huggingface
HEALTHCHECK --start-period=30m --timeout=20s CMD ["issuesmith", "doctor", "--probe"]
CMD ["worker"]

FROM worker AS worker-cpu
USER 10001
ENV ISSUESMITH_DEVICE=cpu

# PyPI's torch includes the CUDA libraries, and the host provides the driver.
FROM worker AS worker-cuda
RUN --mount=target=/source pip install --constraint /source/requirements.lock '/source[cuda]'
USER 10001
ENV ISSUESMITH_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility
# GKE mounts the driver here and, unlike NVIDIA's container toolkit, does not run ldconfig.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib:/usr/local/nvidia/lib64
