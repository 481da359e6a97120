{{- define "ringlet.dnsAnnotations" -}}
{{- if .Values.externalDns.enabled -}}
external-dns.alpha.kubernetes.io/set-identifier: {{ .Values.region | default (.Values.edge).name | quote }}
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

{{/* Takes (list $ ANNOTATIONS). external-dns reads one prefix before 0.22 and the other from then on, so each gets both. */}}
{{- define "ringlet.withBothDNSPrefixes" -}}
{{- $annotations := deepCopy (last .) -}}
{{- if (first .).Values.externalDns.enabled }}
  {{- range $name, $value := last . }}
    {{- $copy := dict ($name | replace "external-dns.alpha.kubernetes.io/" "external-dns.kubernetes.io/") $value }}
    {{- $annotations = merge $annotations $copy }}
  {{- end }}
{{- end }}
{{- toYaml $annotations }}
{{- end }}

{{/*
ingress.annotations, over limits for ingress-nginx that fit Ringlet's. Other controllers ignore these.
  - An uploaded file may have 256 MiB. With some more, it is Ringlet that says what the limit is.
  - Location may have a destination of 8 KiB, and a forwarded query whose every byte is escaped.
  - nginx takes a slow body in whole, since Ringlet waits long only for a job's file. It may then wait for its turn.
*/}}
{{- define "ringlet.ingressAnnotations" -}}
{{- $prefix := "nginx.ingress.kubernetes.io/" -}}
{{- $annotations := deepCopy (.Values.ingress.annotations | default dict) -}}
{{- /* nginx refuses to start unless the two buffer sizes agree. */ -}}
{{- $buffer := get $annotations (print $prefix "proxy-buffer-size") | default "64k" -}}
{{- range $name, $value := dict
  "proxy-body-size" "257m"
  "proxy-buffer-size" $buffer
  "proxy-busy-buffers-size" $buffer
  "proxy-request-buffering" "on"
  "proxy-read-timeout" "120"
  "proxy-send-timeout" "120" }}
  {{- $annotations = merge $annotations (dict (print $prefix $name) $value) }}
{{- end }}
{{- toYaml $annotations }}
{{- end }}

{{/*
trustedProxies, separated by commas. Behind an Ingress or a route they are the private addresses by default.
That default gives way to extraEnv, since a pod may not have a variable twice.
*/}}
{{- define "ringlet.trustedProxies" -}}
{{- $proxied := or .Values.ingress.enabled .Values.httpRoute.enabled -}}
{{- $inExtraEnv := false -}}
{{- range .Values.extraEnv }}
  {{- $inExtraEnv = or $inExtraEnv (eq .name "RINGLET_TRUSTED_PROXIES") }}
{{- end }}
{{- if .Values.trustedProxies }}
  {{- join "," .Values.trustedProxies }}
{{- else if and $proxied (not $inExtraEnv) -}}
  10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10,fc00::/7,127.0.0.0/8,::1
{{- end }}
{{- end }}
