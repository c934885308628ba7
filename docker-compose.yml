# See docs/deployment.md. The four secrets come from a .env file beside this one.
name: mediakin

x-broker-url: &broker-url redis://:${REDIS_PASSWORD:?see docs/deployment.md}@redis:6379/0

x-mediakin: &mediakin
  image: mediakin
  pull_policy: never
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis: { condition: service_healthy }

x-volumes: &volumes
  - store:/store
  - models:/cache
  - ${MEDIAKIN_INPUTS:-./inputs}:/inputs:ro
  # A mount cannot be optional, so a folder that is always there stands in.
  - { type: bind, source: "${MEDIAKIN_MODELS:-./deploy}", target: /models, read_only: true }

# A variable with no value is passed on only if it is set.
x-proxy: &proxy
  HTTP_PROXY:
  HTTPS_PROXY:
  NO_PROXY:
  http_proxy:
  https_proxy:
  no_proxy:

x-environment: &environment
  <<: *proxy
  MEDIAKIN_BROKER_URL: *broker-url
  MEDIAKIN_MODELS: ${MEDIAKIN_MODELS:+/models}
  HF_TOKEN:
  HF_ENDPOINT:
  # For s3:// sources.
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:
  AWS_REGION:
  AWS_ENDPOINT_URL:
  AWS_ALLOW_HTTP:
  AWS_SKIP_SIGNATURE:

x-worker: &worker
  <<: *mediakin
  environment:
    <<: *environment
    MEDIAKIN_UNIT_TIMEOUT_SECONDS: ${MEDIAKIN_UNIT_TIMEOUT_SECONDS:-}
    MEDIAKIN_TRUST_PROXY: ${MEDIAKIN_TRUST_PROXY:-}
  volumes: *volumes
  healthcheck:
    test: [CMD, python, -m, mediakin_services.runtime.health]
    interval: 30s
    timeout: 15s
    start_period: 30s

services:
  redis:
    image: redis:7.4-alpine
    user: redis
    restart: unless-stopped
    # Nothing is saved, since losing Redis loses no job. The password stays off the command line.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        requirepass "$$REDISCLI_AUTH"
        save ""
        END
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/deployment.md}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  gateway:
    <<: *mediakin
    build: { context: ., dockerfile: deploy/Dockerfile, args: *proxy }
    command: [mediakin, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      MEDIAKIN_TOKEN: ${MEDIAKIN_TOKEN:?see docs/deployment.md}
      MEDIAKIN_INPUT_ROOT: /inputs
      MEDIAKIN_INPUT_BUCKETS: ${MEDIAKIN_INPUT_BUCKETS:-}
      MEDIAKIN_FLOWER_URL: http://127.0.0.1:5555 # with the profile "monitoring"
      MEDIAKIN_PRIVATE_HOSTS: ${MEDIAKIN_PRIVATE_HOSTS:-}
      MEDIAKIN_ENCODERS: ${MEDIAKIN_ENCODERS:-}
      MEDIAKIN_RETENTION_DAYS: ${MEDIAKIN_RETENTION_DAYS:-}
      MEDIAKIN_MAX_UPLOAD_MEGABYTES: ${MEDIAKIN_MAX_UPLOAD_MEGABYTES:-}
      MEDIAKIN_MAX_UPLOAD_FILES: ${MEDIAKIN_MAX_UPLOAD_FILES:-}
      MEDIAKIN_MAX_UNPACKED_MEGABYTES: ${MEDIAKIN_MAX_UNPACKED_MEGABYTES:-}
      MEDIAKIN_MAX_ACTIVE_JOBS: ${MEDIAKIN_MAX_ACTIVE_JOBS:-}
    volumes: *volumes
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open("http://127.0.0.1:8000/readyz")
      interval: 10s
      timeout: 15s
      start_period: 30s

  crawler:
    <<: *worker
    command: [mediakin, worker, crawler, --workers, "${MEDIAKIN_PROCESSES:-2}"]

  separator:
    <<: *worker
    command: [mediakin, worker, separator, --workers, "${MEDIAKIN_PROCESSES:-2}"]

  text:
    <<: *worker
    command: [mediakin, worker, text, --workers, "${MEDIAKIN_PROCESSES:-2}"]

  image:
    <<: *worker
    command: [mediakin, worker, image, --workers, "${MEDIAKIN_PROCESSES:-2}"]

  audio:
    <<: *worker
    command: [mediakin, worker, audio, --workers, "${MEDIAKIN_PROCESSES:-2}"]

  video:
    <<: *worker
    command: [mediakin, worker, video, --workers, "${MEDIAKIN_PROCESSES:-2}"]

  mapper:
    <<: *worker
    command: [mediakin, worker, mapper, --workers, "${MEDIAKIN_PROCESSES:-2}"]

  combiner:
    <<: *worker
    command: [mediakin, worker, combiner, --workers, "${MEDIAKIN_PROCESSES:-2}"]

  indexer:
    <<: *worker
    command: [mediakin, worker, indexer, --workers, "${MEDIAKIN_PROCESSES:-2}"]

  classifier:
    <<: *worker
    command: [mediakin, worker, classifier, --workers, "${MEDIAKIN_PROCESSES:-2}"]

  flower:
    <<: *mediakin
    profiles: [monitoring]
    command: [python, -m, mediakin_services.runtime.flower, --address=0.0.0.0, --port=5555]
    environment:
      MEDIAKIN_BROKER_URL: *broker-url
      FLOWER_BASIC_AUTH: mediakin:${FLOWER_PASSWORD:?see docs/deployment.md}
    ports: ["127.0.0.1:5555:5555"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open("http://127.0.0.1:5555/healthcheck")

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    secrets: [gateway_token]
    volumes:
      - ./deploy/prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/ready"]

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?see docs/deployment.md}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/mediakin.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]

secrets:
  gateway_token:
    environment: MEDIAKIN_TOKEN

volumes:
  store:
  models:
  prometheus:
