apiVersion: v1
kind: Pod
metadata:
  name: {{ include "ringlet.fullname" . }}-test
  labels: {{- include "ringlet.labels" (list . "test") | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "ringlet.pod" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: smoke
      {{- include "ringlet.container" . | nindent 6 }}
      {{- $service := printf "http://%s:%d" (include "ringlet.fullname" .) (int .Values.service.port) }}
      {{- if include "ringlet.isEdge" . }}
      # An edge's key cannot make a link. This passes if the pod that answers has been let in, and has a healthy origin.
      args: [healthcheck, --wait, 1m, --url, "{{ $service }}/-/region-health"]
      {{- else }}
      args: [smoke, --wait, 1m, --server, {{ quote $service }}]
      env: {{- include "ringlet.secretVariable" (list "KEY" (include "ringlet.secretName" .) "admin-key") | trim | nindent 8 }}
      {{- end }}
      {{- include "ringlet.hookResources" . | nindent 6 }}
