{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "braid.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "braid.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "braid.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        {{- range $port := include "braid.ports" . | fromYaml }}
        - port: {{ $port }}
        {{- end }}
      {{- with .Values.networkPolicy.clients }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- with include "braid.clusterPort" . }}
    - ports:
        - port: {{ . }}
      from:
        - podSelector:
            matchLabels: {{- include "braid.selector" $ | nindent 14 }}
    {{- end }}
{{- end }}
