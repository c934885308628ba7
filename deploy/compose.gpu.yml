# Encodes on an NVIDIA GPU. It has been validated, but run on no GPU. See docs/deployment.md.
#   docker compose -f docker-compose.yml -f deploy/compose.gpu.yml up --build --detach
x-gpu: &gpu
  image: mediakin-gpu
  environment:
    MEDIAKIN_DEVICE: cuda
  deploy:
    resources:
      reservations:
        devices:
          - { driver: nvidia, count: 1, capabilities: [gpu] }

# One process each, since every process keeps its own models on the GPU.
services:
  text:
    <<: *gpu
    command: [mediakin, worker, text, --workers, "${MEDIAKIN_GPU_PROCESSES:-1}"]
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args: ["EXTRAS=all,torch", HTTP_PROXY, HTTPS_PROXY, NO_PROXY, http_proxy, https_proxy, no_proxy]

  image:
    <<: *gpu
    command: [mediakin, worker, image, --workers, "${MEDIAKIN_GPU_PROCESSES:-1}"]

  audio:
    <<: *gpu
    command: [mediakin, worker, audio, --workers, "${MEDIAKIN_GPU_PROCESSES:-1}"]

  video:
    <<: *gpu
    command: [mediakin, worker, video, --workers, "${MEDIAKIN_GPU_PROCESSES:-1}"]
