# What the three regions share. In each region's Kubernetes cluster:
#   helm upgrade --install ringlet helm/ringlet -f deploy/k8s/regions/common.yaml -f deploy/k8s/regions/us.yaml \
#     --set image.repository=REGISTRY/ringlet --set image.tag=TAG
baseUrl: https://short.example
# Its admin-key is the same everywhere.
existingSecret: ringlet
replicaCount: 3
cassandra:
  # A copy of the Secret that K8ssandra makes, or a role of your own.
  existingSecret: links-superuser
migration:
  run: false
resources:
  requests:
    cpu: "1"
  limits:
    memory: 2Gi
ingress:
  enabled: true
  # A certificate for short.example and *.short.example.
  tlsSecret: short-example-tls
