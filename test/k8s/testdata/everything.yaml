# Every option at once. These values are rendered and validated, and never installed.
baseUrl: https://short.test
regionUrl: https://us.short.test
extraHosts: [other.test]
region: us
image: {pullSecrets: [registry]}
cassandra:
  hosts: [a.test, "b.test:9142"]
  existingSecret: cassandra
  tls: {enabled: true, existingSecret: cassandra-tls, clientCertificate: true, serverName: cassandra.test}
migration: {regions: [us=3, eu], existingSecret: cassandra-admin}
backups: {enabled: true, every: 6h, keep: 28, size: 50Gi, storageClass: nfs}
cacheSize: 64Mi
links: {codeStyle: compact, defaultTtl: 30d, goneFor: 7d, schemes: [https, mailto]}
oidc:
  issuer: https://id.test/realms/staff
  clientId: "1234"
  existingSecret: oidc
  operators: [ann@corp.test, "group:Link admins"]
  scopes: [email, roles]
  groupsClaim: roles
  caSecret: oidc-ca
audit: {retention: 730d}
webhookNetworks: [10.96.4.7, "fd00:1::/64"]
trustedProxies: [10.0.0.0/8, "fd00::/8", 192.0.2.7]
clicks:
  retention: 90d
  persistence: {enabled: true, size: 256Mi, storageClass: fast}
  countryHeader: CF-IPCountry
  geoip: {volume: {persistentVolumeClaim: {claimName: geoip}}, file: db.mmdb}
  kafka:
    brokers: [k1.test, "k2.test:9093"]
    topic: clicks
    sasl: scram-sha-512
    existingSecret: kafka
    tls: {enabled: true, existingSecret: kafka-tls, clientCertificate: true}
cdn:
  ttl: 5m
  purge: {url: "https://cdn.test/purge", method: POST, body: '{"tags": ["{keys}"]}', batch: 30, existingSecret: cdn}
extraEnv: [{name: GOGC, value: "100"}]
extraVolumes: [{name: extra, emptyDir: {}}]
extraVolumeMounts: [{name: extra, mountPath: /extra}]
service: {type: LoadBalancer, annotations: {a: b}}
ingress: {enabled: true, className: nginx, tlsSecret: tls, regionTlsSecret: tls-us, annotations: {a: b}}
httpRoute: {enabled: true, parentRefs: [{name: public, sectionName: https}]}
externalDns: {enabled: true, routing: {aws-region: us-east-1}}
autoscaling: {enabled: true}
networkPolicy:
  enabled: true
  publicFrom: [{namespaceSelector: {matchLabels: {role: ingress}}}]
  metricsFrom: [{namespaceSelector: {matchLabels: {role: monitoring}}}]
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true}
dashboard: {enabled: true}
geodns:
  enabled: true
  geoip: {volume: {persistentVolumeClaim: {claimName: geoip}}}
  config:
    domains: [short.test]
    nameservers: [ns1.dns.test]
    regions:
      us: {location: [38.9, -77.0], addresses: [192.0.2.1]}
serviceAccountName: default
priorityClassName: high
podAnnotations: {round: 1}
podLabels: {team: links}
nodeSelector: {pool: web}
tolerations: [{key: web, operator: Exists}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: fast, operator: Exists}]}}
