{{- define "ringlet.dnsAnnotations" -}}
{{- if .Values.externalDns.enabled -}}
external-dns.alpha.kubernetes.io/set-identifier: {{ .Values.region | quote }}
external-dns.alpha.kubernetes.io/ttl: {{ .Values.externalDns.ttl | int | quote }}
{{- with .Values.externalDns.hosts }}
external-dns.alpha.kubernetes.io/hostname: {{ join "," . | quote }}
external-dns.alpha.kubernetes.io/ingress-hostname-source: annotation-only
external-dns.alpha.kubernetes.io/gateway-hostname-source: annotation-only
{{- end }}
{{- range $name, $value := .Values.externalDns.routing }}
external-dns.alpha.kubernetes.io/{{ $name }}: {{ $value | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/*
The Ingresses or HTTPRoutes to make. The regional host has its own, because geo
routing applies to every host of an object, and that one must always lead here.
*/}}
{{- define "ringlet.routes" -}}
{{- $shared := include "ringlet.sharedHosts" . | splitList "," -}}
{{- $regional := include "ringlet.host" .Values.regionUrl -}}
routes:
  - name: {{ include "ringlet.fullname" . }}
    hosts: {{ toJson $shared }}
    tlsSecret: {{ .Values.ingress.tlsSecret | quote }}
    annotations: {{ include "ringlet.dnsAnnotations" . | fromYaml | toJson }}
  {{- if and $regional (not (has $regional $shared)) }}
  - name: {{ include "ringlet.fullname" . }}-region
    hosts: [{{ quote $regional }}]
    tlsSecret: {{ .Values.ingress.regionTlsSecret | default .Values.ingress.tlsSecret | quote }}
    annotations: {}
  {{- end }}
{{- end }}
