{{- if .Values.prometheusRule.enabled }}
{{- $pods := printf `namespace="%s", job="%s-peers"` .Release.Namespace (include "ringlet.fullname" .) -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "ringlet.fullname" . }}
  labels: {{- merge (include "ringlet.labels" (list . "server") | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace `job="ringlet"` $pods | trim | nindent 2 }}
{{- end }}
