# This release migrates for all three, so install and upgrade it first.
migration:
  run: true
  regions: [us, eu, ap]
region: us
regionUrl: https://us.short.example
cassandra:
  hosts: [links-us-service.k8ssandra-operator.svc]
# Used once externalDns.enabled is set. Add aws-health-check-id, or a failed region stays in the answers.
externalDns:
  routing: {aws-region: us-east-1}
