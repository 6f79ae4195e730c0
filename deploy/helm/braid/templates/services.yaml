{{- $ports := include "braid.ports" . | fromYaml -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "braid.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "braid.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "braid.selector" . | nindent 4 }}
  ports:
    {{- range $listener, $port := $ports }}
    - name: {{ $listener }}
      port: {{ $port }}
      targetPort: {{ include "braid.portName" $listener }}
    {{- end }}
---
# Gives each pod its name. Nodes must find each other, and be scraped, before they are ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "braid.name" . }}-nodes
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "braid.labels" . | nindent 4 }}
    app.kubernetes.io/component: nodes
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "braid.selector" . | nindent 4 }}
  ports:
    {{- range $listener, $port := pick $ports "http" "https" }}
    - name: {{ $listener }}
      port: {{ $port }}
      targetPort: {{ include "braid.portName" $listener }}
    {{- end }}
    {{- with include "braid.clusterPort" . }}
    - name: cluster
      port: {{ . }}
      targetPort: cluster
    {{- end }}
