# Rendered from helm/ringlet with cluster.values.yaml by `make manifests`. Do not edit.
# It needs the Secret named ringlet: see docs/operating/kubernetes.md.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ringlet
  labels:
    app.kubernetes.io/name: "ringlet"
    app.kubernetes.io/instance: "ringlet"
    app.kubernetes.io/component: server
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: "ringlet"
      app.kubernetes.io/instance: "ringlet"
      app.kubernetes.io/component: server
---
# Gossip's seeds and Prometheus's targets. Never expose it.
apiVersion: v1
kind: Service
metadata:
  name: ringlet-peers
  labels:
    app.kubernetes.io/name: "ringlet"
    app.kubernetes.io/instance: "ringlet"
    app.kubernetes.io/component: peers
spec:
  clusterIP: None
  # Pods that start together find each other before they are ready.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: "ringlet"
    app.kubernetes.io/instance: "ringlet"
    app.kubernetes.io/component: server
  ports:
    - {name: internal, port: 8081, targetPort: internal}
    - {name: gossip-tcp, port: 7946, protocol: TCP}
    - {name: gossip-udp, port: 7946, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata:
  name: ringlet
  labels:
    app.kubernetes.io/name: "ringlet"
    app.kubernetes.io/instance: "ringlet"
    app.kubernetes.io/component: server
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: "ringlet"
    app.kubernetes.io/instance: "ringlet"
    app.kubernetes.io/component: server
  ports:
    - {name: http, port: 80, targetPort: http}
---
# A StatefulSet, because a pod's name is its place on the ring, because the embedded
# store must never have two pods at once, and because each pod of an edge has a volume.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ringlet
  labels:
    app.kubernetes.io/name: "ringlet"
    app.kubernetes.io/instance: "ringlet"
    app.kubernetes.io/component: server
spec:
  replicas: 3
  serviceName: ringlet-peers
  podManagementPolicy: Parallel
  # Most versions of Kubernetes ignore this under Parallel, so the readiness probe waits too.
  minReadySeconds: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: "ringlet"
      app.kubernetes.io/instance: "ringlet"
      app.kubernetes.io/component: server
  template:
    metadata:
      labels:
        app.kubernetes.io/component: server
        app.kubernetes.io/instance: ringlet
        app.kubernetes.io/name: ringlet
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      # The drain, then up to 30 s for the requests in progress, 20 s to flush clicks and 5 s for Kafka.
      terminationGracePeriodSeconds: 75
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "ringlet"
              app.kubernetes.io/instance: "ringlet"
              app.kubernetes.io/component: server
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "ringlet"
              app.kubernetes.io/instance: "ringlet"
              app.kubernetes.io/component: server
      containers:
        - name: ringlet
          image: "localhost/ringlet:dev"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          # A folder that goes with the pod would lose unflushed clicks without an error.
          args: [serve, --data-dir=]
          env:
            - name: GOMEMLIMIT
              value: 460MiB
            - name: RINGLET_CACHE_SIZE
              value: "167MiB"
            - name: RINGLET_INTERNAL_LISTEN
              value: ":8081"
            - name: RINGLET_MAX_CONNECTIONS
              value: "8192"
            - name: RINGLET_LOG_FORMAT
              value: "json"
            - name: RINGLET_LOG_LEVEL
              value: "info"
            - name: RINGLET_BASE_URL
              value: "https://short.example"
            - name: RINGLET_LISTEN
              value: ":8080"
            - name: RINGLET_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: "ringlet", key: admin-key}
            - name: RINGLET_CASSANDRA
              value: "cassandra"
            - name: RINGLET_KEYSPACE
              value: "ringlet"
            - name: RINGLET_DRAIN_DELAY
              value: "5s"
            - name: RINGLET_GOSSIP_LISTEN
              value: ":7946"
            - name: RINGLET_JOIN
              value: "ringlet-peers:7946"
            - name: RINGLET_REGION
              value: "us"
            - name: RINGLET_WRITE_CONSISTENCY
              value: "LOCAL_QUORUM"
            - name: RINGLET_NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: RINGLET_ADVERTISE
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: RINGLET_CLUSTER_SECRET
              valueFrom:
                secretKeyRef: {name: "ringlet", key: cluster-secret}
            - name: RINGLET_CLUSTER_SECRET_ALSO
              valueFrom:
                secretKeyRef: {name: "ringlet", key: cluster-secret-also, optional: true}
          ports:
            - {name: http, containerPort: 8080}
            - {name: internal, containerPort: 8081}
            - {name: gossip-tcp, containerPort: 7946, protocol: TCP}
            - {name: gossip-udp, containerPort: 7946, protocol: UDP}
          startupProbe:
            httpGet: {path: /-/healthz, port: internal}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /-/healthz, port: internal}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /-/readyz, port: internal}
            periodSeconds: 2
            timeoutSeconds: 3
            failureThreshold: 3
            # A new pod has its place on the ring for some seconds before a rollout stops the next one.
            initialDelaySeconds: 5
            successThreshold: 3
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
          volumeMounts:
            - mountPath: /tmp
              name: scratch
      volumes:
        - emptyDir: {}
          name: scratch
---
apiVersion: batch/v1
kind: Job
metadata:
  name: ringlet-migrate
  labels:
    app.kubernetes.io/name: "ringlet"
    app.kubernetes.io/instance: "ringlet"
    app.kubernetes.io/component: migration
spec:
  activeDeadlineSeconds: 900
  backoffLimit: 6
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      labels:
        app.kubernetes.io/name: "ringlet"
        app.kubernetes.io/instance: "ringlet"
        app.kubernetes.io/component: migration
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      restartPolicy: Never
      containers:
        - name: migrate
          image: "localhost/ringlet:dev"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          args: [migrate, --regions, "us"]
          env:
            - name: RINGLET_CASSANDRA
              value: "cassandra"
            - name: RINGLET_KEYSPACE
              value: "ringlet"
            - name: RINGLET_LOG_FORMAT
              value: "json"
            - name: RINGLET_LOG_LEVEL
              value: "info"
          resources:
            requests: {cpu: 50m}
            limits: {memory: 128Mi}
