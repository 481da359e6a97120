# An example of Cassandra for three regions, for the K8ssandra operator's control plane.
# Each k8sContext needs a ClientConfig, and pods must reach each other across the three
# clusters: Cassandra's on port 7000, and Ringlet's to Cassandra's on 9042.
apiVersion: k8ssandra.io/v1alpha1
kind: K8ssandraCluster
metadata:
  # The operator names the Services links-DATACENTER-service, and the Secret links-superuser.
  name: links
spec:
  auth: true
  cassandra:
    serverVersion: 5.0.4
    resources:
      requests: {cpu: "4", memory: 16Gi}
      limits: {memory: 16Gi}
    storageConfig:
      cassandraDataVolumeClaimSpec:
        storageClassName: standard
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 500Gi}
    config:
      cassandraYaml:
        paxos_variant: v2
      jvmOptions:
        heapSize: 8Gi
    # A datacenter's name is the `region` of the release beside it.
    datacenters:
      - {metadata: {name: us}, k8sContext: us, size: 3}
      - {metadata: {name: eu}, k8sContext: eu, size: 3}
      - {metadata: {name: ap}, k8sContext: ap, size: 3}
  # Schedules the repairs that Ringlet needs at least every ten days.
  reaper:
    autoScheduling:
      enabled: true
