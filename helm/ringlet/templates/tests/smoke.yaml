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
      args: [smoke, --wait, 1m, --server, "http://{{ include "ringlet.fullname" . }}:{{ .Values.service.port }}"]
      env: {{- include "ringlet.secretVariable" (list "KEY" (include "ringlet.secretName" .) "admin-key") | trim | nindent 8 }}
      {{- include "ringlet.hookResources" . | nindent 6 }}
