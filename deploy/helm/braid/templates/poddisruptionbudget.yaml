{{- /* A budget for a single node would keep its machine from ever being drained. */ -}}
{{- if include "braid.clusterPort" . -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "braid.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "braid.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "braid.selector" . | nindent 6 }}
{{- end }}
