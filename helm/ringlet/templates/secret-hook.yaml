{{- /*
Without a cluster to look at, as under Argo CD and `helm template`, secret.yaml would have new values
at each rendering. So the Secret is left out, and this hook makes it in the cluster if it is missing.
*/}}
{{- if and (include "ringlet.generatesSecret" .) (not (include "ringlet.seesCluster" .)) }}
{{- $secret := include "ringlet.fullname" . }}
{{- $name := printf "%s-secret" $secret }}
{{- $annotations := list "argocd.argoproj.io/compare-options=IgnoreExtraneous" }}
{{- range $key, $value := include "ringlet.keep" . | fromYaml }}
  {{- $annotations = append $annotations (printf "%s=%s" $key $value) }}
{{- end }}
{{- $pod := include "ringlet.pod" . | fromYaml }}
{{- $_ := set $pod "serviceAccountName" $name }}
{{- $_ := set $pod "automountServiceAccountToken" true }}
{{- /* A Job cannot be changed, so for `kubectl apply` a changed one has another name. */}}
{{- $version := print (toYaml $pod) (include "ringlet.container" .) .Chart.Version | sha256sum | trunc 8 -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "ringlet.secretHookMetadata" (list . $name "-2") | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "ringlet.secretHookMetadata" (list . $name "-2") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ quote $secret }}]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "ringlet.secretHookMetadata" (list . $name "-2") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  # Without a namespace it is the RoleBinding's own, wherever the objects are applied.
  - {kind: ServiceAccount, name: {{ $name }}}
---
apiVersion: batch/v1
kind: Job
metadata: {{- include "ringlet.secretHookMetadata" (list . (printf "%s-secret-%s" (trunc 47 $secret | trimSuffix "-") $version) "-1") | nindent 2 }}
spec:
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 600
  template:
    metadata:
      labels: {{- include "ringlet.selector" (list . "secret") | nindent 8 }}
    spec:
      {{- toYaml $pod | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: secret
          {{- include "ringlet.container" . | nindent 10 }}
          args: [kube-secret, {{ quote $secret }}, --annotations, {{ join "," $annotations | quote }}]
          {{- include "ringlet.hookResources" . | nindent 10 }}
{{- end }}
