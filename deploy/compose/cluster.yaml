# Three nodes on one Cassandra, for a proxy on this machine to stand in front of. See docs/operating/compose.md.
name: ringlet-cluster

x-container: &container
  build: ../..
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-node: &node
  <<: *container
  depends_on:
    migrate:
      condition: service_completed_successfully
  environment:
    RINGLET_BASE_URL: ${RINGLET_BASE_URL:?set it in .env, as in https://short.example}
    RINGLET_ADMIN_KEY_FILE: /run/secrets/admin-key
    RINGLET_CLUSTER_SECRET_FILE: /run/secrets/cluster-secret
    RINGLET_CASSANDRA: cassandra
    RINGLET_REGION: main
    RINGLET_INTERNAL_LISTEN: ":8081"
    RINGLET_GOSSIP_LISTEN: ":7946"
    RINGLET_JOIN: ringlet-1:7946,ringlet-2:7946,ringlet-3:7946
    # A proxy on this machine arrives from the network's gateway.
    RINGLET_TRUSTED_PROXIES: 172.29.80.1
  secrets: [admin-key, cluster-secret]
  healthcheck:
    test: [CMD, /bin/ringlet, healthcheck]
    interval: 10s
    start_period: 1m
  restart: unless-stopped
  # A stop finishes the requests in progress and stores the last clicks, which can take a minute.
  stop_grace_period: 90s
  ulimits:
    nofile: 65536

services:
  cassandra:
    image: cassandra:5.0
    # With one replica, a write must be on disk before it is acknowledged. The image has no variable for that.
    command:
      - sh
      - -c
      - >-
        sed -i -e 's/^commitlog_sync: .*/commitlog_sync: batch/' -e '/^commitlog_sync_period:/d' /etc/cassandra/cassandra.yaml
        && exec docker-entrypoint.sh cassandra -f
    environment:
      CASSANDRA_DC: main
      CASSANDRA_ENDPOINT_SNITCH: GossipingPropertyFileSnitch
      MAX_HEAP_SIZE: 2G
      HEAP_NEWSIZE: 400M
    volumes: ["cassandra:/var/lib/cassandra"]
    healthcheck:
      test: [CMD, cqlsh, -e, DESCRIBE KEYSPACES]
      interval: 15s
      start_period: 5m
    restart: unless-stopped
    stop_grace_period: 2m

  # This runs at every "up", so an upgrade gets its tables before a node starts.
  migrate:
    <<: *container
    command: [migrate, --cassandra, cassandra, --regions, main=1]
    depends_on:
      cassandra:
        condition: service_healthy

  # The image's user is not root. It owns these folders in the image, and a new volume takes its owner from there.
  # /data holds only the clicks that wait for Cassandra. The first node keeps the backups.
  ringlet-1:
    <<: *node
    command: [serve, --node-name, ringlet-1, --backup-dir, /backups, --backup-every, 1d, --backup-keep, "7"]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    volumes: ["data-1:/data", "tmp:/tmp", "backups:/backups"]

  ringlet-2:
    <<: *node
    command: [serve, --node-name, ringlet-2]
    ports: ["127.0.0.1:8082:8080"]
    volumes: ["data-2:/data", "tmp:/tmp"]

  ringlet-3:
    <<: *node
    command: [serve, --node-name, ringlet-3]
    ports: ["127.0.0.1:8083:8080"]
    volumes: ["data-3:/data", "tmp:/tmp"]

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.80.0/24
          gateway: 172.29.80.1

volumes:
  cassandra:
  backups:
  data-1:
  data-2:
  data-3:
  tmp:

secrets:
  admin-key:
    file: secrets/admin-key
  cluster-secret:
    file: secrets/cluster-secret
