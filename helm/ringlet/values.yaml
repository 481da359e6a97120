# With only the image set, this gives one node that keeps its links on a volume.
# With cassandra.hosts and region, it gives one region of a cluster.
# With edge.origins, it gives an edge in front of either.

image:
  # No image is published: build one with `make image PUSH=...`.
  repository: localhost/ringlet
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

nameOverride: ""
fullnameOverride: ""

# If not set: 1 on the embedded store, which allows no more, 3 on Cassandra, and 2 for an edge.
replicaCount: null

# What short URLs start with, the same in every region: https://short.example
baseUrl: ""
# This release's Cassandra datacenter.
region: ""
# Where this region alone is reached: https://us.short.example
regionUrl: ""

# A Secret with the keys admin-key and, on Cassandra, cluster-secret; during a rotation also
# cluster-secret-also. If empty, one is generated and kept through upgrades; under
# Argo CD and `helm template` a hook does that. Set it for several regions.
existingSecret: ""

cassandra:
  # HOST or HOST:PORT. Prefer names, which are resolved again after an outage.
  hosts: []
  keyspace: ringlet
  writeConsistency: LOCAL_QUORUM
  # A Secret with the keys username and password.
  existingSecret: ""
  tls:
    enabled: false
    # A Secret with ca.crt. If empty, the public authorities are trusted.
    existingSecret: ""
    # Also show tls.crt and tls.key from that Secret.
    clientCertificate: false
    # The name in every node's certificate. Without it, a certificate must hold
    # the name in `hosts` that was dialled, and the node's IP address.
    serverName: ""

# `ringlet edge`: pods with no store, which serve an origin's links from their caches.
edge:
  # The origin, or each of its regions, by names that never lead to an edge: https://us.short.example
  origins: []
  # What statistics show for the visitors of all these pods, such as sydney.
  name: ""
  # A Secret with the key edge-key, from `ringlet key create NAME --scopes edge`.
  existingSecret: ""
  # The name in the origins' Host header and certificates, if not that in their URLs.
  originHost: ""
  # A Secret with ca.crt, for origins with private certificates. If empty, the public authorities are trusted.
  originCaSecret: ""
  # In place of ingress or httpRoute, the pods serve HTTPS on the Service's port 443.
  tls:
    # A Secret with tls.crt and tls.key. A renewal needs no restart.
    existingSecret: ""
    # Get the certificates from an origin that runs with --acme.
    acme: false

# A hook before each install and upgrade on Cassandra.
migration:
  # True in one release. The hooks of the others wait until that one has migrated.
  run: true
  # Every region, as NAME or NAME=REPLICAS. If empty, this release's region.
  # A bare name gets up to three replicas, or keeps what it has.
  regions: []
  # Like cassandra.existingSecret, for a role that may alter the keyspace.
  existingSecret: ""
  # Helm's own --timeout, five minutes by default, applies too.
  timeoutSeconds: 900

# The embedded store's volume. The claim outlives `helm uninstall`.
persistence:
  # If false, the links are lost with the pod.
  enabled: true
  size: 10Gi
  storageClass: ""
  existingClaim: ""

# Scheduled backups, on a volume of their own. The claim outlives `helm uninstall`.
backups:
  enabled: false
  every: 1d
  keep: 7
  # Room for keep + 1 backups, and 512Mi more.
  size: 10Gi
  # On Cassandra all pods share the volume, so name a class that offers ReadWriteMany, or such a claim of your own.
  storageClass: ""
  existingClaim: ""

# The memory limit sets GOMEMLIMIT, the size of the cache and the most connections. The least is 256Mi.
resources:
  requests:
    cpu: 100m
  limits:
    memory: 512Mi
# A smaller cache than the limit allows, such as 64Mi.
cacheSize: ""

# How long a stopping pod of a cluster or an edge goes on serving. Make it longer than your load balancer takes to notice.
drainSeconds: 5

# Empty values leave the server's defaults.
links:
  codeStyle: ""
  defaultTtl: ""
  goneFor: ""
  schemes: []

# Company sign-in. Register baseUrl/-/login/callback at the provider, and give every region the same values.
oidc:
  # The provider's URL, exactly as it gives it: https://accounts.google.com
  issuer: ""
  # Put quotes around one that is all digits.
  clientId: ""
  # A Secret with the key client-secret.
  existingSecret: ""
  # Email addresses, or group:NAME, of those who may act in every workspace.
  operators: []
  # If empty: openid, email and profile, and groups if the provider offers it.
  scopes: []
  # The claim that lists a person's groups. If empty, groups.
  groupsClaim: ""
  # A Secret with ca.crt, for a provider with a private certificate. If empty, the public authorities are trusted.
  caSecret: ""

audit:
  # How long the audit log is kept, such as 730d, or forever. Empty leaves the server's default.
  retention: ""

# The private addresses or CIDRs that webhooks may call. If empty, only the public internet.
# The admins of every workspace can have requests sent there, so name your receivers and not the whole cluster.
webhookNetworks: []

# The addresses or CIDRs of the Ingress, Gateway and CDN in front, whose X-Forwarded-For is believed.
# If empty: every private address when ingress or httpRoute is enabled, and else loopback. [none] is nobody.
trustedProxies: []

clicks:
  # How long the detail of clicks is kept, such as 90d, or forever. Empty leaves the server's default.
  retention: ""
  # The header in which a trusted proxy names the visitor's country. If empty, Cloudflare's and CloudFront's.
  countryHeader: ""
  # On Cassandra: a volume for each pod, for the clicks that it holds if it stops while Cassandra is down.
  # Adding it to a running release takes the steps under "Clicks" in docs/operating/kubernetes.md.
  # The pods of an edge always have one, of this size and class, and their clicks may fill four fifths of it.
  persistence:
    enabled: false
    size: 1Gi
    storageClass: ""
  geoip:
    # Countries are built in. To ask a database of your own first, name a volume that holds it,
    # such as {persistentVolumeClaim: {claimName: geoip}}.
    # Every pod must be able to mount it.
    volume: {}
    file: country.mmdb
  kafka:
    # HOST or HOST:PORT. If set, each click is also streamed there.
    brokers: []
    topic: ""
    # plain, scram-sha-256 or scram-sha-512.
    sasl: ""
    # For sasl: a Secret with the keys username and password.
    existingSecret: ""
    tls:
      enabled: false
      # A Secret with ca.crt. If empty, the public authorities are trusted.
      existingSecret: ""
      # Also show tls.crt and tls.key from that Secret.
      clientCertificate: false

cdn:
  # How long a CDN may keep a redirect, such as 5m.
  ttl: ""
  purge:
    url: ""
    method: ""
    body: ""
    # The most links in a call that has {keys}. 0 leaves the server's default.
    batch: 0
    # A Secret with the key headers: `Name: value` pairs, separated by `;`.
    existingSecret: ""

log:
  level: info
  format: json

# Every flag of `ringlet serve` and `ringlet edge` has a RINGLET_* variable.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

service:
  type: ClusterIP
  port: 80
  # Local lets a NodePort or LoadBalancer see visitors' own addresses, which
  # their countries and their limits on guessing go by.
  externalTrafficPolicy: ""
  annotations: {}

# Both route the hosts of baseUrl and regionUrl, and extraHosts.
ingress:
  enabled: false
  className: ""
  # These are added to limits for ingress-nginx that fit Ringlet's, and override them.
  annotations: {}
  # The Secret with a certificate for baseUrl's host and extraHosts.
  tlsSecret: ""
  # The one for regionUrl's host. If empty, tlsSecret must cover that too.
  regionTlsSecret: ""
httpRoute:
  enabled: false
  # TLS ends at the Gateway: name its HTTPS listener, as in {name: public, sectionName: https}.
  parentRefs: []
  annotations: {}
# More short domains.
extraHosts: []

# Has external-dns publish this region as one answer for baseUrl's host and extraHosts.
externalDns:
  enabled: false
  # Publish these instead, such as the origin's name behind a hosted CDN.
  hosts: []
  ttl: 30
  # The provider's annotations, without their prefix, such as
  # {aws-region: us-east-1, aws-health-check-id: ID}. Point the check at regionUrl/-/region-health.
  routing: {}

# For an edge it only adds pods, since one that is removed may hold clicks.
autoscaling:
  enabled: false
  minReplicas: 3
  # A region has 64 worker numbers, and a replaced pod holds its number for a while.
  maxReplicas: 12
  # Of resources.requests.cpu, so raise that to what a pod should use.
  targetCPUUtilizationPercentage: 70

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

networkPolicy:
  enabled: false
  # Peers that may reach the public port. If empty, all.
  publicFrom: []
  # Peers that may reach /metrics. If empty, none.
  metricsFrom: []

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# `ringlet geodns`: a name server that sends each visitor to the nearest healthy region.
geodns:
  enabled: false
  replicaCount: 2
  # Its configuration file: domains, nameservers, regions and so on. Changes need no restart.
  # Without defaultRegion, that is this release's region, or else the first by name.
  config: {}
  geoip:
    # Countries are built in. To ask a database of your own first, name a volume that holds it,
    # such as {persistentVolumeClaim: {claimName: geoip}}.
    volume: {}
    file: country.mmdb
  service:
    type: LoadBalancer
    annotations: {}
  resources:
    requests:
      cpu: 20m
    limits:
      memory: 256Mi

# The server never calls the Kubernetes API, and gets no token.
serviceAccountName: ""
priorityClassName: ""
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
# If empty, pods are spread over zones and nodes as far as there is room.
topologySpreadConstraints: []

# These meet the restricted Pod Security profile.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
