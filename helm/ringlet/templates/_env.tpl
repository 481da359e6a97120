{{/* Turns a dict into RINGLET_* variables, leaving out the empty ones. Kubernetes would expand a bare $(NAME). */}}
{{- define "ringlet.variables" -}}
{{- range $name, $value := . }}
{{- if $value }}
- name: RINGLET_{{ $name }}
  value: {{ toString $value | replace "$" "$$" | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes (list VARIABLE SECRET KEY). */}}
{{- define "ringlet.secretVariable" }}
- name: RINGLET_{{ index . 0 }}
  valueFrom:
    secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ index . 2 }}}
{{- end }}

{{- define "ringlet.logEnv" -}}
{{ include "ringlet.variables" (dict "LOG_LEVEL" .Values.log.level "LOG_FORMAT" .Values.log.format) }}
{{- end }}

{{/* Takes (list $ SECRET), the Secret of the role to sign in as. */}}
{{- define "ringlet.cassandraEnv" -}}
{{- $c := (first .).Values.cassandra -}}
{{- include "ringlet.variables" (dict "CASSANDRA" (join "," $c.hosts) "KEYSPACE" $c.keyspace) }}
{{- with last . }}
{{- include "ringlet.secretVariable" (list "CASSANDRA_USER" . "username") }}
{{- include "ringlet.secretVariable" (list "CASSANDRA_PASSWORD" . "password") }}
{{- end }}
{{- include "ringlet.variables" (dict
  "CASSANDRA_TLS" $c.tls.enabled
  "CASSANDRA_SERVER_NAME" $c.tls.serverName
  "CASSANDRA_CA" (and $c.tls.existingSecret "/etc/ringlet/cassandra/ca.crt")
  "CASSANDRA_CERT" (and $c.tls.clientCertificate "/etc/ringlet/cassandra/tls.crt")
  "CASSANDRA_KEY" (and $c.tls.clientCertificate "/etc/ringlet/cassandra/tls.key")) }}
{{- end }}

{{- define "ringlet.drainDelay" -}}
{{ with .Values.drainSeconds }}{{ int . }}s{{ end }}
{{- end }}

{{- define "ringlet.clusterEnv" -}}
{{- include "ringlet.cassandraEnv" (list . .Values.cassandra.existingSecret) }}
{{- include "ringlet.variables" (dict
  "REGION" .Values.region
  "WRITE_CONSISTENCY" .Values.cassandra.writeConsistency
  "GOSSIP_LISTEN" ":7946"
  "JOIN" (printf "%s-peers:7946" (include "ringlet.fullname" .))
  "DRAIN_DELAY" (include "ringlet.drainDelay" .)) }}
- name: RINGLET_NODE_NAME
  valueFrom:
    fieldRef: {fieldPath: metadata.name}
- name: RINGLET_ADVERTISE
  valueFrom:
    fieldRef: {fieldPath: status.podIP}
{{- include "ringlet.secretVariable" (list "CLUSTER_SECRET" (include "ringlet.secretName" .) "cluster-secret") }}
- name: RINGLET_CLUSTER_SECRET_ALSO
  valueFrom:
    secretKeyRef: {name: {{ include "ringlet.secretName" . | quote }}, key: cluster-secret-also, optional: true}
{{- end }}

{{- define "ringlet.serverEnv" -}}
- name: GOMEMLIMIT
  value: {{ include "ringlet.goMemory" .Values.resources }}MiB
{{- include "ringlet.variables" (dict
  "INTERNAL_LISTEN" ":8081"
  "CACHE_SIZE" (printf "%sMiB" (include "ringlet.cache" .))
  "MAX_CONNECTIONS" (include "ringlet.connections" .)) }}
{{- include "ringlet.clicksEnv" . }}
{{- include "ringlet.logEnv" . }}
{{- if include "ringlet.isEdge" . }}
{{- include "ringlet.edgeEnv" . }}
{{- else }}
{{- include "ringlet.nodeEnv" . }}
{{- end }}
{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "ringlet.nodeEnv" -}}
{{- include "ringlet.checkNotEdge" . }}
{{- include "ringlet.variables" (dict
  "LISTEN" ":8080"
  "BASE_URL" (.Values.baseUrl | default "http://127.0.0.1:8080")
  "REGION_URL" .Values.regionUrl
  "CODE_STYLE" .Values.links.codeStyle
  "DEFAULT_TTL" .Values.links.defaultTtl
  "GONE_FOR" .Values.links.goneFor
  "SCHEMES" (join "," .Values.links.schemes)
  "AUDIT_RETENTION" (.Values.audit).retention
  "WEBHOOK_NETWORKS" (join "," .Values.webhookNetworks)
  "CDN_TTL" .Values.cdn.ttl
  "CDN_PURGE_URL" .Values.cdn.purge.url
  "CDN_PURGE_METHOD" .Values.cdn.purge.method
  "CDN_PURGE_BATCH" .Values.cdn.purge.batch
  "CDN_PURGE_BODY" .Values.cdn.purge.body) }}
{{- include "ringlet.signInEnv" . }}
{{- include "ringlet.backupsEnv" . }}
{{- include "ringlet.secretVariable" (list "ADMIN_KEY" (include "ringlet.secretName" .) "admin-key") }}
{{- with .Values.cdn.purge.existingSecret }}
{{- include "ringlet.secretVariable" (list "CDN_PURGE_HEADERS" . "headers") }}
{{- end }}
{{- if .Values.cassandra.hosts }}
{{- include "ringlet.clusterEnv" . }}
{{- end }}
{{- if or (not .Values.cassandra.hosts) ((.Values.clicks).persistence).enabled }}
{{- include "ringlet.variables" (dict "DATA_DIR" "/data/store") }}
{{- end }}
{{- end }}
