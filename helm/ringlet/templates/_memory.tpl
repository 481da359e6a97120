{{/* A quantity such as 512Mi or 1.5G, in whole MiB. */}}
{{- define "ringlet.mebibytes" -}}
{{- $bytes := get (dict "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 "M" 1e6 "G" 1e9 "T" 1e12) (regexFind "[A-Za-z]+$" .) -}}
{{ divf (mulf (regexFind "^[0-9.]+" .) $bytes) 1048576 | floor | int }}
{{- end }}

{{/* GOMEMLIMIT in MiB, given a container's resources. A tenth is left for what Go does not count. */}}
{{- define "ringlet.goMemory" -}}
{{ div (mul (include "ringlet.mebibytes" .limits.memory) 9) 10 }}
{{- end }}

{{/* Idle connections may take an eighth of the memory, at 8 KiB each. */}}
{{- define "ringlet.connections" -}}
{{ mul (include "ringlet.mebibytes" .Values.resources.limits.memory) 16 }}
{{- end }}

{{/*
The cache in MiB, such that 1.7 × (cache + 56 MiB) + 80 MiB fits. That is less than a process
takes when nothing limits it: near GOMEMLIMIT it collects sooner, and the garbage gives way.
*/}}
{{- define "ringlet.cache" -}}
{{- $room := sub (div (mul (sub (include "ringlet.goMemory" .Values.resources) 80) 10) 17) 56 -}}
{{- if lt (include "ringlet.mebibytes" .Values.resources.limits.memory | int) 256 -}}
  {{- fail "resources.limits.memory must be 256Mi or more" -}}
{{- end -}}
{{- $cache := include "ringlet.mebibytes" (.Values.cacheSize | default (printf "%dMi" $room)) | int64 -}}
{{- if gt $cache $room -}}
  {{- fail (printf "cacheSize %s does not fit: resources.limits.memory of %s leaves room for %dMi" .Values.cacheSize .Values.resources.limits.memory $room) -}}
{{- end -}}
{{ $cache }}
{{- end }}
