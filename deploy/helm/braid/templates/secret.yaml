{{- if not .Values.auth.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "braid.name" .)).data | default dict -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "braid.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "braid.labels" . | nindent 4 }}
  annotations:
    # The volumes outlive the release, and their data knows this password.
    helm.sh/resource-policy: keep
# A tool that renders without asking the cluster draws new values each time, which would part the nodes.
immutable: true
data:
  password: {{ get $kept "password" | default (randAlphaNum 32 | b64enc) | quote }}
  cluster-secret: {{ get $kept "cluster-secret" | default (randAlphaNum 64 | b64enc) | quote }}
{{- end }}
