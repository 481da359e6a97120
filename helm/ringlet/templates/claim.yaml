{{- with .Values.persistence }}
{{- if and .enabled (not .existingClaim) (not (include "ringlet.isReplicated" $)) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "ringlet.fullname" $ }}
  labels: {{- include "ringlet.labels" (list $ "server") | nindent 4 }}
  annotations: {{- include "ringlet.keep" $ | nindent 4 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .size }}
{{- end }}
{{- end }}
