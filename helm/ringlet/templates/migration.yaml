{{- if .Values.cassandra.hosts }}
{{- $regions := .Values.migration.regions | default (list .Values.region) }}
{{- $names := regexReplaceAll "=[0-9]+" (join "," $regions) "" | splitList "," }}
{{- if and .Values.migration.run (not (has .Values.region $names)) }}
  {{- fail (printf "migration.regions must include this release's region, %s" .Values.region) }}
{{- end -}}
# It runs before the release's other objects exist, so it may use none of them.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "ringlet.fullname" . }}-migrate
  labels: {{- include "ringlet.labels" (list . "migration") | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  activeDeadlineSeconds: {{ int .Values.migration.timeoutSeconds }}
  backoffLimit: 6
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      labels: {{- include "ringlet.selector" (list . "migration") | nindent 8 }}
    spec:
      {{- include "ringlet.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migrate
          {{- include "ringlet.container" . | nindent 10 }}
          {{- if .Values.migration.run }}
          args: [migrate, --regions, {{ join "," $regions | quote }}]
          {{- else }}
          args: [migrate, --wait-for, {{ quote .Values.region }}]
          {{- end }}
          env:
            {{- include "ringlet.cassandraEnv" (list . (.Values.migration.existingSecret | default .Values.cassandra.existingSecret)) | trim | nindent 12 }}
            {{- include "ringlet.logEnv" . | trim | nindent 12 }}
          {{- include "ringlet.hookResources" . | nindent 10 }}
      {{- with .Values.cassandra.tls.existingSecret }}
          volumeMounts:
            - {name: cassandra-tls, mountPath: /etc/ringlet/cassandra, readOnly: true}
      volumes:
        - name: cassandra-tls
          secret: {secretName: {{ quote . }}}
      {{- end }}
{{- end }}
