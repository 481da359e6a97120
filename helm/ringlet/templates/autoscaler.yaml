{{- with .Values.autoscaling }}
{{- if .enabled }}
{{- if gt (int .minReplicas) (int .maxReplicas) }}
  {{- fail "autoscaling.minReplicas is above autoscaling.maxReplicas" }}
{{- end -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "ringlet.fullname" $ }}
  labels: {{- include "ringlet.labels" (list $ "server") | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: {{ include "ringlet.fullname" $ }}}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .targetCPUUtilizationPercentage }}}
  behavior:
    scaleDown:
      {{- if include "ringlet.isEdge" $ }}
      # An edge that has lost its origins gets fewer visitors, just while its pods hold clicks that only they can deliver.
      selectPolicy: Disabled
      {{- else }}
      # A pod takes its share of the cache with it.
      policies: [{type: Pods, value: 1, periodSeconds: 120}]
      {{- end }}
{{- end }}
{{- end }}
