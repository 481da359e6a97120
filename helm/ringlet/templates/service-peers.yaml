# Gossip's seeds and Prometheus's targets. Never expose it.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "ringlet.fullname" . }}-peers
  labels: {{- include "ringlet.labels" (list . "peers") | nindent 4 }}
spec:
  clusterIP: None
  # Pods that start together find each other before they are ready.
  publishNotReadyAddresses: true
  selector: {{- include "ringlet.selector" (list . "server") | nindent 4 }}
  ports:
    - {name: internal, port: 8081, targetPort: internal}
    {{- if .Values.cassandra.hosts }}
    - {name: gossip-tcp, port: 7946, protocol: TCP}
    - {name: gossip-udp, port: 7946, protocol: UDP}
    {{- end }}
