{{- if .Values.serviceMonitor.enabled }}
{{- if and .Values.networkPolicy.enabled (not .Values.networkPolicy.metricsFrom) }}
  {{- fail "the NetworkPolicy would shut Prometheus out: name it in networkPolicy.metricsFrom" }}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "ringlet.fullname" . }}
  labels: {{- merge (include "ringlet.labels" (list . "server") | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- omit (include "ringlet.selector" (list . "") | fromYaml) "app.kubernetes.io/component" | toYaml | nindent 6 }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [peers, geodns-metrics]}
  endpoints:
    - port: internal
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
