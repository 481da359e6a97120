{{/* What every pod's spec has. */}}
{{- define "ringlet.pod" -}}
automountServiceAccountToken: false
{{- /* A Service named ringlet-x would otherwise set RINGLET_X_* variables, which are flags. */}}
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field, $value := pick .Values "serviceAccountName" "priorityClassName" "nodeSelector" "tolerations" }}
{{- if $value }}
{{ dict $field $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* What every container has. */}}
{{- define "ringlet.container" -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion -}}
image: "{{ .Values.image.repository }}:{{ kindIs "string" $tag | ternary $tag (int64 $tag) }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext: {{- toYaml .Values.securityContext | nindent 2 }}
{{- end }}

{{- define "ringlet.hookResources" -}}
resources:
  requests: {cpu: 50m}
  limits: {memory: 128Mi}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "ringlet.spread" -}}
{{- range $key := list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
- topologyKey: {{ $key }}
  maxSkew: 1
  whenUnsatisfiable: ScheduleAnyway
  labelSelector:
    matchLabels: {{- include "ringlet.selector" $ | nindent 6 }}
{{- end }}
{{- end }}

{{/* The internal port answers while the public one is flooded. It ends inside readinessProbe. */}}
{{- define "ringlet.probes" -}}
startupProbe:
  httpGet: {path: /-/healthz, port: internal}
  periodSeconds: 1
  timeoutSeconds: 3
  failureThreshold: 300
livenessProbe:
  httpGet: {path: /-/healthz, port: internal}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /-/readyz, port: internal}
  periodSeconds: 2
  timeoutSeconds: 3
  failureThreshold: 3
{{- end }}
