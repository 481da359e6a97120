{{- $annotations := deepCopy .Values.service.annotations }}
{{- if and .Values.externalDns.enabled (not .Values.ingress.enabled) (not .Values.httpRoute.enabled) }}
  {{- if ne .Values.service.type "LoadBalancer" }}
    {{- fail "externalDns needs an address to publish: enable ingress or httpRoute, or set service.type to LoadBalancer" }}
  {{- end }}
  {{- $hosts := dict "external-dns.alpha.kubernetes.io/hostname" (include "ringlet.sharedHosts" .) }}
  {{- $annotations = merge $annotations (include "ringlet.dnsAnnotations" . | fromYaml) $hosts }}
{{- end -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "ringlet.fullname" . }}
  labels: {{- include "ringlet.labels" (list . "server") | nindent 4 }}
  {{- with $annotations }}
  annotations: {{- include "ringlet.withBothDNSPrefixes" (list $ .) | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  {{- with .Values.service.externalTrafficPolicy }}
  externalTrafficPolicy: {{ . }}
  {{- end }}
  selector: {{- include "ringlet.selector" (list . "server") | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
    {{- if include "ringlet.edgeHTTPS" . }}
    - {name: https, port: 443, targetPort: https}
    {{- end }}
