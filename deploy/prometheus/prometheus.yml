global:
  scrape_interval: 10s

scrape_configs:
  - job_name: mediakin
    authorization:
      credentials_file: /run/secrets/gateway_token
    static_configs:
      - targets: ["gateway:8000"]
