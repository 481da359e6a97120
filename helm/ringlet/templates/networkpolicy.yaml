{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "ringlet.fullname" . }}
  labels: {{- include "ringlet.labels" (list . "server") | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "ringlet.selector" (list . "server") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}{{ if include "ringlet.edgeHTTPS" . }}, {port: 8443}{{ end }}]
      {{- with .Values.networkPolicy.publicFrom }}
      from:
        {{- toYaml . | nindent 8 }}
        {{- range list "test" "geodns" }}
        - podSelector:
            matchLabels: {{- include "ringlet.selector" (list $ .) | nindent 14 }}
        {{- end }}
      {{- end }}
    {{- if not (include "ringlet.isEdge" .) }}
    - ports: [{port: 8081}, {port: 7946, protocol: TCP}, {port: 7946, protocol: UDP}]
      from:
        - podSelector:
            matchLabels: {{- include "ringlet.selector" (list . "server") | nindent 14 }}
    {{- end }}
    {{- with .Values.networkPolicy.metricsFrom }}
    - ports: [{port: 8081}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
