{{- if .Values.serviceMonitor.enabled }}
{{- $secret := required "set serviceMonitor.existingSecret to a monitoring user's credentials" .Values.serviceMonitor.existingSecret }}
{{- $https := hasKey (include "braid.ports" . | fromYaml) "https" }}
{{- if and .Values.tls.existingSecret (not $https) }}
{{- fail "with TLS, metrics are scraped over HTTPS; turn ports.https on" }}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "braid.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "braid.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels: {{- include "braid.selector" . | nindent 6 }}
      app.kubernetes.io/component: nodes
  endpoints:
    - path: /metrics
      port: {{ $https | ternary "https" "http" }}
      scheme: {{ $https | ternary "https" "http" }}
      interval: {{ .Values.serviceMonitor.interval }}
      basicAuth:
        username:
          name: {{ quote $secret }}
          key: username
        password:
          name: {{ quote $secret }}
          key: password
      {{- if $https }}
      {{- $ca := dict "secret" (dict "name" .Values.tls.existingSecret "key" "ca.crt") }}
      {{- $checked := dict "serverName" (include "braid.host" .) "ca" $ca }}
      tlsConfig: {{- .Values.serviceMonitor.tlsConfig | default $checked | toYaml | nindent 8 }}
      {{- end }}
{{- end }}
