apiVersion: 1

providers:
  - name: mediakin
    type: file
    options:
      path: /etc/grafana/dashboards
