{{/* The parentheses let values be absent, as they are after `helm upgrade --reuse-values` from a chart that lacked them. */}}
{{- define "ringlet.clicksEnv" -}}
{{- $c := .Values.clicks -}}
{{- $proxies := include "ringlet.trustedProxies" . -}}
{{- if and ($c).countryHeader (has $proxies (list "" "none")) }}
  {{- fail "clicks.countryHeader is believed only from trustedProxies: list them" }}
{{- end }}
{{- include "ringlet.variables" (dict
  "TRUSTED_PROXIES" $proxies
  "COUNTRY_HEADER" ($c).countryHeader
  "GEOIP" (and (($c).geoip).volume (printf "/etc/ringlet/geoip/%s" ($c.geoip.file | default "country.mmdb")))
  "STATS_RETENTION" ($c).retention) }}
{{- if (($c).kafka).brokers }}
{{- include "ringlet.kafkaEnv" $c.kafka }}
{{- end }}
{{- end }}

{{/* Takes clicks.kafka. */}}
{{- define "ringlet.kafkaEnv" -}}
{{- if ne (empty .sasl) (empty .existingSecret) }}
  {{- fail "clicks.kafka.sasl and clicks.kafka.existingSecret go together: set both or neither" }}
{{- end }}
{{- if and (.tls).clientCertificate (not .tls.existingSecret) }}
  {{- fail "clicks.kafka.tls.clientCertificate comes from clicks.kafka.tls.existingSecret: set it" }}
{{- end }}
{{- include "ringlet.variables" (dict
  "CLICKS_KAFKA" (join "," .brokers)
  "CLICKS_KAFKA_TOPIC" .topic
  "CLICKS_KAFKA_SASL" .sasl
  "CLICKS_KAFKA_TLS" (.tls).enabled
  "CLICKS_KAFKA_CA" (and (.tls).existingSecret "/etc/ringlet/kafka/ca.crt")
  "CLICKS_KAFKA_CERT" (and (.tls).clientCertificate "/etc/ringlet/kafka/tls.crt")
  "CLICKS_KAFKA_KEY" (and (.tls).clientCertificate "/etc/ringlet/kafka/tls.key")) }}
{{- with .existingSecret }}
{{- include "ringlet.secretVariable" (list "CLICKS_KAFKA_USER" . "username") }}
{{- include "ringlet.secretVariable" (list "CLICKS_KAFKA_PASSWORD" . "password") }}
{{- end }}
{{- end }}

{{- define "ringlet.clicksVolumeSize" -}}
{{ ((.Values.clicks).persistence).size | default "1Gi" }}
{{- end }}
