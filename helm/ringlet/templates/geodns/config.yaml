{{- if .Values.geodns.enabled }}
{{- $config := deepCopy .Values.geodns.config }}
{{- /* Helm sorts the regions, so "the first in the file" would be an accident. */}}
{{- if and (not $config.defaultRegion) (hasKey $config.regions .Values.region) }}
  {{- $config = set $config "defaultRegion" .Values.region }}
{{- end }}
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
