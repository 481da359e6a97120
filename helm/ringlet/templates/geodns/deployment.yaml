{{- if .Values.geodns.enabled }}
{{- $name := printf "%s-geodns" (include "ringlet.fullname" .) }}
{{- $geodns := list . "geodns" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "ringlet.labels" $geodns | nindent 4 }}
spec:
  replicas: {{ .Values.geodns.replicaCount }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "ringlet.selector" $geodns | nindent 6 }}
  template:
    metadata:
      labels: {{- include "ringlet.selector" $geodns | nindent 8 }}
    spec:
      {{- include "ringlet.pod" . | nindent 6 }}
      topologySpreadConstraints: {{- include "ringlet.spread" $geodns | trim | nindent 8 }}
      containers:
        - name: geodns
          {{- include "ringlet.container" . | nindent 10 }}
          args: [geodns, --listen, ":5353", --internal-listen, ":8081", --config, /etc/ringlet/geodns.yaml]
          env:
            - name: GOMEMLIMIT
              value: {{ include "ringlet.goMemory" .Values.geodns.resources }}MiB
            {{- include "ringlet.logEnv" . | trim | nindent 12 }}
          ports:
            - {name: dns-udp, containerPort: 5353, protocol: UDP}
            - {name: dns-tcp, containerPort: 5353, protocol: TCP}
            - {name: internal, containerPort: 8081}
          {{- include "ringlet.probes" . | nindent 10 }}
          {{- if semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          {{- end }}
          resources: {{- toYaml .Values.geodns.resources | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/ringlet, readOnly: true}
            {{- if .Values.geodns.geoip.volume }}
            - {name: geoip, mountPath: /var/lib/geoip, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ $name }}}
        {{- with .Values.geodns.geoip.volume }}
        - name: geoip
          {{- toYaml . | nindent 10 }}
        {{- end }}
{{- if .Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- include "ringlet.labels" $geodns | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "ringlet.selector" $geodns | nindent 6 }}
{{- end }}
{{- end }}
