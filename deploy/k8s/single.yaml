# Rendered from helm/ringlet with single.values.yaml by `make manifests`. Do not edit.
# It needs the Secret named ringlet: see docs/operating/kubernetes.md.
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ringlet
  labels:
    app.kubernetes.io/name: "ringlet"
    app.kubernetes.io/instance: "ringlet"
    app.kubernetes.io/component: server
  annotations:
    argocd.argoproj.io/sync-options: Prune=false
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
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
  replicas: 1
  serviceName: ringlet-peers
  podManagementPolicy: Parallel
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
          args: [serve]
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
              value: "http://127.0.0.1:8080"
            - name: RINGLET_LISTEN
              value: ":8080"
            - name: RINGLET_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: "ringlet", key: admin-key}
            - name: RINGLET_DATA_DIR
              value: "/data/store"
          ports:
            - {name: http, containerPort: 8080}
            - {name: internal, containerPort: 8081}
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
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
          volumeMounts:
            - mountPath: /data
              name: data
            - mountPath: /tmp
              name: scratch
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: ringlet
        - emptyDir: {}
          name: scratch
