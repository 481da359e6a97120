{{/* The annotations of what must outlive the release. Argo CD would prune it despite Helm's. */}}
{{- define "ringlet.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Prune=false
{{- end }}

{{/* Not empty if the release needs an admin key and is given none. */}}
{{- define "ringlet.generatesSecret" -}}
{{ if not (or .Values.existingSecret (include "ringlet.isEdge" .)) }}true{{ end }}
{{- end }}

{{/* Not empty if lookup works. Even a list of no Secrets has fields then. */}}
{{- define "ringlet.seesCluster" -}}
{{ if lookup "v1" "Secret" .Release.Namespace "" }}true{{ end }}
{{- end }}

{{/* Takes (list $ NAME WEIGHT). Argo CD runs these hooks before each sync, the lowest weight first. */}}
{{- define "ringlet.secretHookMetadata" -}}
name: {{ index . 1 }}
labels: {{- include "ringlet.labels" (list (first .) "secret") | nindent 2 }}
annotations:
  helm.sh/hook: pre-install,pre-upgrade
  helm.sh/hook-weight: {{ last . | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
