{{- if and (include "ringlet.isReplicated" .) .Values.podDisruptionBudget.enabled -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "ringlet.fullname" . }}
  labels: {{- include "ringlet.labels" (list . "server") | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.podDisruptionBudget.maxUnavailable }}
  selector:
    matchLabels: {{- include "ringlet.selector" (list . "server") | nindent 6 }}
{{- end }}
