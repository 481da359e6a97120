{{- if .Values.prometheusRule.enabled }}
{{- /* The Prometheus Operator names a job after its Service. */}}
{{- $job := printf `namespace="%s", job="%s` .Release.Namespace (include "ringlet.fullname" .) }}
{{- $rules := .Files.Get "files/alerts.yaml"
  | replace `job="ringlet-geodns"` (print $job `-geodns-int"`)
  | replace `job="ringlet-edge"` `job="ringlet"`
  | replace `job=~"ringlet(-edge)?"` `job="ringlet"`
  | replace `job="ringlet"` (print $job `-peers"`) -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "ringlet.fullname" . }}
  labels: {{- merge (include "ringlet.labels" (list . "server") | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  {{- $rules | trim | nindent 2 }}
{{- end }}
