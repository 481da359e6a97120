{{- if .Values.dashboard.enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "ringlet.fullname" . }}-dashboard
  labels: {{- merge (include "ringlet.labels" (list . "server") | fromYaml) .Values.dashboard.labels | toYaml | nindent 4 }}
data:
  ringlet.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
