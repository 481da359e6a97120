{{- with .Values.backups }}
{{- if and .enabled (not .existingClaim) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "ringlet.backupsClaim" $ }}
  labels: {{- include "ringlet.labels" (list $ "backups") | nindent 4 }}
  annotations: {{- include "ringlet.keep" $ | nindent 4 }}
spec:
  accessModes: [{{ empty $.Values.cassandra.hosts | ternary "ReadWriteOnce" "ReadWriteMany" }}]
  {{- with .storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .size | default "10Gi" }}
{{- end }}
{{- end }}
