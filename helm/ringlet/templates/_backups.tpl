{{/* The two names differ because a claim's access mode cannot change, and a release may move to Cassandra. */}}
{{- define "ringlet.backupsClaim" -}}
{{- $suffix := empty .Values.cassandra.hosts | ternary "backups" "shared-backups" -}}
{{ .Values.backups.existingClaim | default (printf "%s-%s" (include "ringlet.fullname" .) $suffix) }}
{{- end }}

{{- define "ringlet.backupsEnv" -}}
{{- if (.Values.backups).enabled }}
{{- $b := .Values.backups }}
{{- if and .Values.cassandra.hosts (not $b.storageClass) (not $b.existingClaim) }}
  {{- fail "all pods of a cluster share the volume of backups: set backups.storageClass to a class that offers ReadWriteMany, or backups.existingClaim" }}
{{- end }}
{{- $dataClaim := .Values.persistence.existingClaim | default (include "ringlet.fullname" .) }}
{{- if and (not .Values.cassandra.hosts) (eq (include "ringlet.backupsClaim" .) $dataClaim) }}
  {{- fail "backups need a volume of their own, and backups.existingClaim names that of the data" }}
{{- end }}
{{- include "ringlet.variables" (dict "BACKUP_DIR" "/backups/ringlet" "BACKUP_EVERY" $b.every "BACKUP_KEEP" (int $b.keep)) }}
{{- end }}
{{- end }}
