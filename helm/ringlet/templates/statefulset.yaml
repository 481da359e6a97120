{{- $name := include "ringlet.fullname" . }}
{{- $server := list . "server" }}
{{- $isEdge := include "ringlet.isEdge" . }}
{{- $mounts := .Values.extraVolumeMounts }}
{{- $volumes := .Values.extraVolumes }}
{{- if $isEdge }}
  {{- range $folder, $secret := dict "origin" .Values.edge.originCaSecret "tls" (.Values.edge.tls).existingSecret }}
    {{- if $secret }}
      {{- $mounts = append $mounts (dict "name" (print "edge-" $folder) "mountPath" (print "/etc/ringlet/" $folder) "readOnly" true) }}
      {{- $volumes = append $volumes (dict "name" (print "edge-" $folder) "secret" (dict "secretName" $secret)) }}
    {{- end }}
  {{- end }}
{{- else if not .Values.cassandra.hosts }}
  {{- $claim := dict "persistentVolumeClaim" (dict "claimName" (.Values.persistence.existingClaim | default $name)) }}
  {{- $mounts = append $mounts (dict "name" "data" "mountPath" "/data") }}
  {{- $volumes = append $volumes (set (ternary $claim (dict "emptyDir" dict) .Values.persistence.enabled) "name" "data") }}
{{- else if .Values.cassandra.tls.existingSecret }}
  {{- $mounts = append $mounts (dict "name" "cassandra-tls" "mountPath" "/etc/ringlet/cassandra" "readOnly" true) }}
  {{- $volumes = append $volumes (dict "name" "cassandra-tls" "secret" (dict "secretName" .Values.cassandra.tls.existingSecret)) }}
{{- end }}
{{- $keepsClicks := or $isEdge (and .Values.cassandra.hosts ((.Values.clicks).persistence).enabled) }}
{{- if $keepsClicks }}
  {{- $mounts = append $mounts (dict "name" "clicks" "mountPath" "/data") }}
{{- end }}
{{- if (.Values.backups).enabled }}
  {{- $mounts = append $mounts (dict "name" "backups" "mountPath" "/backups") }}
  {{- $volumes = append $volumes (dict "name" "backups" "persistentVolumeClaim" (dict "claimName" (include "ringlet.backupsClaim" .))) }}
{{- end }}
{{- with ((.Values.clicks).geoip).volume }}
  {{- $mounts = append $mounts (dict "name" "clicks-geoip" "mountPath" "/etc/ringlet/geoip" "readOnly" true) }}
  {{- $volumes = append $volumes (merge (dict "name" "clicks-geoip") .) }}
{{- end }}
{{- with (.Values.oidc).caSecret }}
  {{- $mounts = append $mounts (dict "name" "oidc-ca" "mountPath" "/etc/ringlet/oidc" "readOnly" true) }}
  {{- $volumes = append $volumes (dict "name" "oidc-ca" "secret" (dict "secretName" .)) }}
{{- end }}
{{- $kafka := (.Values.clicks).kafka }}
{{- if and ($kafka).brokers ($kafka.tls).existingSecret }}
  {{- $mounts = append $mounts (dict "name" "kafka-tls" "mountPath" "/etc/ringlet/kafka" "readOnly" true) }}
  {{- $volumes = append $volumes (dict "name" "kafka-tls" "secret" (dict "secretName" $kafka.tls.existingSecret)) }}
{{- end }}
{{- /* An upload's job reads its file from a temporary copy. */}}
{{- $hasTmp := false }}
{{- range $mounts }}
  {{- $hasTmp = or $hasTmp (eq .mountPath "/tmp") }}
{{- end }}
{{- if not $hasTmp }}
  {{- $mounts = append $mounts (dict "name" "scratch" "mountPath" "/tmp") }}
  {{- $volumes = append $volumes (dict "name" "scratch" "emptyDir" dict) }}
{{- end -}}
# A StatefulSet, because a pod's name is its place on the ring, because the embedded
# store must never have two pods at once, and because each pod of an edge has a volume.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "ringlet.labels" $server | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ include "ringlet.replicas" . }}
  {{- else }}
  {{- with (lookup "apps/v1" "StatefulSet" .Release.Namespace $name).spec }}
  # As it is now. Dropping the field would reset a running cluster to one pod.
  replicas: {{ .replicas }}
  {{- end }}
  {{- end }}
  serviceName: {{ $name }}-peers
  podManagementPolicy: Parallel
  {{- if .Values.cassandra.hosts }}
  # Most versions of Kubernetes ignore this under Parallel, so the readiness probe waits too.
  minReadySeconds: 3
  {{- end }}
  selector:
    matchLabels: {{- include "ringlet.selector" $server | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "ringlet.selector" $server | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- range $key, $value := . }}
        {{ quote $key }}: {{ quote $value }}
        {{- end }}
      {{- end }}
    spec:
      {{- include "ringlet.pod" . | nindent 6 }}
      # The drain, then up to 30 s for the requests in progress, 20 s to flush clicks and 5 s for Kafka.
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 70 }}
      {{- with .Values.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if .Values.topologySpreadConstraints }}
      topologySpreadConstraints: {{- toYaml .Values.topologySpreadConstraints | nindent 8 }}
      {{- else if include "ringlet.isReplicated" . }}
      topologySpreadConstraints: {{- include "ringlet.spread" $server | trim | nindent 8 }}
      {{- end }}
      containers:
        - name: ringlet
          {{- include "ringlet.container" . | nindent 10 }}
          {{- if $isEdge }}
          args: [edge]
          {{- else if and .Values.cassandra.hosts (not $keepsClicks) }}
          # A folder that goes with the pod would lose unflushed clicks without an error.
          args: [serve, --data-dir=]
          {{- else }}
          args: [serve]
          {{- end }}
          env: {{- include "ringlet.serverEnv" . | nindent 12 }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: internal, containerPort: 8081}
            {{- if include "ringlet.edgeHTTPS" . }}
            - {name: https, containerPort: 8443}
            {{- end }}
            {{- if .Values.cassandra.hosts }}
            - {name: gossip-tcp, containerPort: 7946, protocol: TCP}
            - {name: gossip-udp, containerPort: 7946, protocol: UDP}
            {{- end }}
          {{- include "ringlet.probes" . | nindent 10 }}
            {{- if .Values.cassandra.hosts }}
            # A new pod has its place on the ring for some seconds before a rollout stops the next one.
            initialDelaySeconds: 5
            successThreshold: 3
            {{- end }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          {{- with $mounts }}
          volumeMounts: {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with $volumes }}
      volumes: {{- toYaml . | nindent 8 }}
      {{- end }}
  {{- if $keepsClicks }}
  volumeClaimTemplates:
    - metadata:
        name: clicks
      spec:
        accessModes: [ReadWriteOnce]
        {{- with ((.Values.clicks).persistence).storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ include "ringlet.clicksVolumeSize" . }}
  {{- end }}
