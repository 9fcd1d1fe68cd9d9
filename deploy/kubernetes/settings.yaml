apiVersion: v1
kind: ConfigMap
metadata:
  name: tao
data:
  TAO_BIND: 0.0.0.0
  TAO_CACHE_SIZE: 768m
  TAO_LOG_FORMAT: json
  # Longer than the readiness probe takes to notice.
  TAO_LINGER: 10s
  TAO_TOKEN_FILE: /etc/tao/tokens/application
  TAO_ADMIN_TOKEN_FILE: /etc/tao/tokens/admin
  TAO_TLS_CERT: /etc/tao/tls/tls.crt
  TAO_TLS_KEY: /etc/tao/tls/tls.key
  TAO_TLS_CA: /etc/tao/tls/ca.crt
