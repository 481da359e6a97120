# One region on Cassandra.
existingSecret: ringlet
baseUrl: https://short.example
region: us
cassandra:
  hosts: [cassandra]
