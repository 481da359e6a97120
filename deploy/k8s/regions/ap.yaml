region: ap
regionUrl: https://ap.short.example
cassandra:
  hosts: [links-ap-service.k8ssandra-operator.svc]
# Used once externalDns.enabled is set. Add aws-health-check-id, or a failed region stays in the answers.
externalDns:
  routing: {aws-region: ap-southeast-1}
