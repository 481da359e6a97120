# An edge with every option that goes with HTTPS in its pods. These values are rendered and validated, and never installed.
edge:
  origins: ["https://192.0.2.1", "https://eu.short.test:8443"]
  name: sydney
  existingSecret: edge
  originHost: origin.short.test
  originCaSecret: origin-ca
  tls: {existingSecret: tls, acme: true}
baseUrl: https://short.test
cacheSize: 64Mi
trustedProxies: [10.0.0.0/8]
clicks:
  persistence: {size: 5Gi, storageClass: fast}
  countryHeader: CF-IPCountry
  geoip: {volume: {persistentVolumeClaim: {claimName: geoip}}}
service: {type: LoadBalancer, externalTrafficPolicy: Local}
externalDns: {enabled: true}
autoscaling: {enabled: true}
networkPolicy:
  enabled: true
  metricsFrom: [{namespaceSelector: {matchLabels: {role: monitoring}}}]
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
dashboard: {enabled: true}
