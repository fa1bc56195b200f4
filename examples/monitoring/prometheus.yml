# prometheus --config.file=examples/monitoring/prometheus.yml
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: foxtail
    # Each gateway's REST port, and not a load balancer's.
    static_configs:
      - targets: ["127.0.0.1:10099"]
    # With TLS:
    # scheme: https
    # tls_config: {ca_file: /etc/prometheus/foxtail-ca.pem}
    # With foxtail.metrics.login.required=true:
    # basic_auth: {username: prometheus, password_file: /etc/prometheus/foxtail-password}
