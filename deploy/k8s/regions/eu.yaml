region: eu
regionUrl: https://eu.short.example
cassandra:
  hosts: [links-eu-service.k8ssandra-operator.svc]
# Used once externalDns.enabled is set. Add aws-health-check-id, or a failed region stays in the answers.
externalDns:
  routing: {aws-region: eu-west-1}
