{{- if .Values.geodns.enabled -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "ringlet.fullname" . }}-geodns
  labels: {{- include "ringlet.labels" (list . "geodns") | nindent 4 }}
  {{- with .Values.geodns.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.geodns.service.type }}
  {{- if ne .Values.geodns.service.type "ClusterIP" }}
  # The answer depends on the resolver's address, which a hop through another node would hide.
  externalTrafficPolicy: Local
  {{- end }}
  selector: {{- include "ringlet.selector" (list . "geodns") | nindent 4 }}
  ports:
    - {name: dns-udp, port: 53, targetPort: dns-udp, protocol: UDP}
    - {name: dns-tcp, port: 53, targetPort: dns-tcp, protocol: TCP}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "ringlet.fullname" . }}-geodns-int
  labels: {{- include "ringlet.labels" (list . "geodns-metrics") | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "ringlet.selector" (list . "geodns") | nindent 4 }}
  ports:
    - {name: internal, port: 8081, targetPort: internal}
{{- end }}
{{- end }}
