{{- if .Values.geodns.enabled }}
{{- $config := deepCopy .Values.geodns.config }}
{{- if .Values.geodns.geoip.volume }}
  {{- $config = set $config "geoip" (printf "/var/lib/geoip/%s" .Values.geodns.geoip.file) }}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "ringlet.fullname" . }}-geodns
  labels: {{- include "ringlet.labels" (list . "geodns") | nindent 4 }}
data:
  geodns.yaml: |
    {{- toYaml $config | nindent 4 }}
{{- end }}
