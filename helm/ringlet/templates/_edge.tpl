{{/* Not empty if the release is an edge. edge is absent after `helm upgrade --reuse-values` from a chart that lacked it. */}}
{{- define "ringlet.isEdge" -}}
{{ if (.Values.edge).origins }}true{{ end }}
{{- end }}

{{/* Not empty if the pods of an edge serve HTTPS themselves. */}}
{{- define "ringlet.edgeHTTPS" -}}
{{ if or ((.Values.edge).tls).existingSecret ((.Values.edge).tls).acme }}true{{ end }}
{{- end }}

{{/* Not empty unless the release is on the embedded store, which has one pod. */}}
{{- define "ringlet.isReplicated" -}}
{{ if or .Values.cassandra.hosts (.Values.edge).origins }}true{{ end }}
{{- end }}

{{- define "ringlet.checkNotEdge" -}}
{{- $e := .Values.edge | default dict -}}
{{- if or $e.name $e.existingSecret $e.originHost $e.originCaSecret (include "ringlet.edgeHTTPS" .) }}
  {{- fail "edge.origins is empty, but other edge values are set: give the URL of the origin, or of each of its regions" }}
{{- end }}
{{- end }}

{{- define "ringlet.checkEdge" -}}
{{- $v := .Values -}}
{{- if not $v.edge.name }}
  {{- fail "edge.name is missing: give the name that statistics are to show for these pods, such as sydney" }}
{{- end }}
{{- if not $v.edge.existingSecret }}
  {{- fail "edge.existingSecret is missing: name a Secret whose edge-key is from `ringlet key create NAME --scopes edge`" }}
{{- end }}
{{- $ownHosts := append (include "ringlet.sharedHosts" . | splitList ",") (include "ringlet.host" $v.regionUrl) }}
{{- range $v.edge.origins }}
  {{- if not (regexMatch "^https://[^\\s/?#@,]+/?$" .) }}
    {{- fail (printf "edge.origins has %q, but each must be https:// and a host, with no path: keys and passwords go there" .) }}
  {{- end }}
  {{- if has (include "ringlet.host" .) $ownHosts }}
    {{- fail (printf "edge.origins has %s, whose host leads to this edge too: give a name or an address of the origin alone" .) }}
  {{- end }}
{{- end }}
{{- if and (include "ringlet.edgeHTTPS" .) (or $v.ingress.enabled $v.httpRoute.enabled) }}
  {{- fail "edge.tls has the pods serve HTTPS, but that ends at an Ingress or a Gateway: use one or the other" }}
{{- end }}
{{- if and (include "ringlet.edgeHTTPS" .) (eq (int $v.service.port) 443) }}
  {{- fail "with edge.tls, the Service has HTTPS on 443, and service.port is for plain HTTP: leave it at 80" }}
{{- end }}
{{- if or (not $v.persistence.enabled) $v.persistence.storageClass $v.persistence.existingClaim }}
  {{- fail "persistence is for the embedded store. Each pod of an edge has a claim for its clicks: see clicks.persistence" }}
{{- end }}
{{- range $name, $value := dict
  "cassandra.hosts" $v.cassandra.hosts
  "region" $v.region
  "existingSecret" $v.existingSecret
  "backups" ($v.backups).enabled
  "links" (compact (values $v.links))
  "oidc" (compact (values ($v.oidc | default dict)))
  "audit" ($v.audit).retention
  "webhookNetworks" $v.webhookNetworks
  "clicks.retention" ($v.clicks).retention
  "clicks.kafka" (($v.clicks).kafka).brokers
  "cdn" (or $v.cdn.ttl $v.cdn.purge.url) }}
  {{- if $value }}
    {{- fail (printf "edge.origins makes this release an edge, which has no %s: set that in the origin's release" $name) }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "ringlet.edgeEnv" -}}
{{- include "ringlet.checkEdge" . }}
{{- $e := .Values.edge }}
{{- $https := include "ringlet.edgeHTTPS" . }}
{{- /* A fifth of the volume is left to the file system. */}}
{{- $room := div (mul (include "ringlet.mebibytes" (include "ringlet.clicksVolumeSize" .)) 4) 5 }}
{{- include "ringlet.variables" (dict
  "LISTEN" (empty $https | ternary ":8080" ":8443")
  "HTTP_LISTEN" (and $https ":8080")
  "TLS_CERT" (and ($e.tls).existingSecret "/etc/ringlet/tls/tls.crt")
  "TLS_KEY" (and ($e.tls).existingSecret "/etc/ringlet/tls/tls.key")
  "ACME" ($e.tls).acme
  "NAME" $e.name
  "ORIGIN" (join "," $e.origins)
  "ORIGIN_HOST" $e.originHost
  "ORIGIN_CA" (and $e.originCaSecret "/etc/ringlet/origin/ca.crt")
  "DATA_DIR" "/data/edge"
  "CLICKS_DISK" (printf "%dMiB" $room)
  "DRAIN_DELAY" (include "ringlet.drainDelay" .)) }}
{{- include "ringlet.secretVariable" (list "KEY" $e.existingSecret "edge-key") }}
{{- end }}
