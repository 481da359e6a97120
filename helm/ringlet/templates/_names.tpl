{{/* Short enough for every suffix, and for the revision label of a StatefulSet's pods. */}}
{{- define "ringlet.fullname" -}}
{{- $name := .Values.nameOverride | default .Chart.Name -}}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) -}}
{{- .Values.fullnameOverride | default $joined | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{/* These two take (list $ COMPONENT). */}}
{{- define "ringlet.selector" -}}
{{- $ := first . -}}
app.kubernetes.io/name: {{ $.Values.nameOverride | default $.Chart.Name | quote }}
app.kubernetes.io/instance: {{ $.Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "ringlet.labels" -}}
{{- $ := first . -}}
{{ include "ringlet.selector" . }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" $.Chart.Name $.Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "ringlet.secretName" -}}
{{ .Values.existingSecret | default (include "ringlet.fullname" .) }}
{{- end }}

{{- define "ringlet.replicas" -}}
{{- if not (kindIs "invalid" .Values.replicaCount) }}{{ int .Values.replicaCount }}
{{- else if include "ringlet.isEdge" . }}2
{{- else }}{{ empty .Values.cassandra.hosts | ternary 1 3 }}{{ end -}}
{{- end }}

{{- define "ringlet.host" -}}
{{ (urlParse .).hostname }}
{{- end }}

{{/* The hosts that all regions share, separated by commas. */}}
{{- define "ringlet.sharedHosts" -}}
{{ prepend .Values.extraHosts (include "ringlet.host" .Values.baseUrl) | uniq | join "," }}
{{- end }}
