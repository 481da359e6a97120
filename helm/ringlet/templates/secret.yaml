{{- if and (include "ringlet.generatesSecret" .) (include "ringlet.seesCluster" .) }}
{{- $name := include "ringlet.fullname" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "ringlet.labels" (list . "server") | nindent 4 }}
  # It outlives the release, as the links do, and may become an existingSecret.
  annotations: {{- include "ringlet.keep" . | nindent 4 }}
type: Opaque
data:
  {{- range list "admin-key" "cluster-secret" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
{{- end }}
