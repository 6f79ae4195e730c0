{{/* A StatefulSet's name must leave room for the label that Kubernetes derives from it. */}}
{{- define "braid.name" -}}
{{- $name := contains "braid" .Release.Name | ternary .Release.Name (printf "%s-braid" .Release.Name) -}}
{{- if gt (len $name) 52 }}{{ fail "the release's name is too long; use at most 46 characters" }}{{ end -}}
{{- $name -}}
{{- end }}

{{- define "braid.selector" -}}
app.kubernetes.io/name: braid
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "braid.labels" -}}
{{ include "braid.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "braid.secret" -}}
{{ .Values.auth.existingSecret | default (include "braid.name" .) }}
{{- end }}

{{- define "braid.host" -}}
{{ include "braid.name" . }}.{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
{{- end }}

{{/* It is empty for a single node. */}}
{{- define "braid.clusterPort" -}}
{{ if gt (int .Values.replicas) 1 }}7400{{ end }}
{{- end }}

{{/* The kubelet writes a pod's own full name to its /etc/hosts, so a node finds itself before DNS knows it. */}}
{{- define "braid.members" -}}
{{- $name := include "braid.name" . -}}
{{- range $i := until (int .Values.replicas) -}}
{{ if $i }},{{ end }}{{ $name }}-{{ $i }}={{ $name }}-{{ $i }}.{{ $name }}-nodes.{{ $.Release.Namespace }}.svc.{{ $.Values.clusterDomain }}:{{ include "braid.clusterPort" $ }}
{{- end -}}
{{- end }}

{{/* The listeners that are on, as a map from name to port. YAML reads a bare off as false. */}}
{{- define "braid.ports" -}}
{{- $closed := list "amqps" "nsq-https" "nsq-lookup-https" "rediss" "rediss-sentinel" "https" -}}
{{- if .Values.tls.existingSecret }}{{ $closed = .Values.tls.plainPorts | ternary list (list "amqp" "redis" "redis-sentinel") }}{{ end -}}
{{- range $name, $port := .Values.ports }}
{{- if and $port (ne (toString $port) "off") (not (has $name $closed)) }}
{{ $name }}: {{ int $port }}
{{- end }}
{{- end }}
{{- end }}

{{/* A container's port has a name of at most 15 characters. */}}
{{- define "braid.portName" -}}
{{ replace "nsq-lookup-https" "lookup-https" . }}
{{- end }}

{{/* Every setting but the password and the node's id, as a map from name to text. */}}
{{- define "braid.settings" -}}
{{- $own := dict "data-dir" "/var/lib/braid/data" "bind" "0.0.0.0" "default-user" .Values.auth.username -}}
{{- $ports := include "braid.ports" . | fromYaml -}}
{{- range $name := list "amqp" "amqps" "nsq" "nsq-http" "nsq-https" "nsq-lookup" "nsq-lookup-https" "redis" "rediss" "redis-sentinel" "rediss-sentinel" "rocketmq" "rocketmq-grpc" "http" "https" -}}
{{- $_ := set $own (printf "%s-port" $name) (get $ports $name | default "off" | toString) -}}
{{- end -}}
{{- if .Values.tls.existingSecret -}}
{{- $own = merge $own (dict "tls-cert" "/etc/braid/tls/tls.crt" "tls-key" "/etc/braid/tls/tls.key") -}}
{{- else if .Values.tls.betweenNodes -}}
{{- fail "tls.betweenNodes needs tls.existingSecret" -}}
{{- end -}}
{{- if include "braid.clusterPort" . -}}
{{- $own = merge $own (dict "cluster" (include "braid.members" .) "cluster-secret-file" "/etc/braid/cluster/secret") -}}
{{- if .Values.tls.betweenNodes }}{{ $_ := set $own "cluster-tls-ca" "/etc/braid/tls/ca.crt" }}{{ end -}}
{{- end -}}
{{- if .Values.definitions.existingSecret -}}
{{- $_ := set $own "definitions" "/etc/braid/definitions/definitions.json" -}}
{{- end -}}
{{- $all := dict "advertise" (include "braid.host" .) -}}
{{- range $name, $value := .Values.settings -}}
{{- if or (hasKey $own $name) (has $name (list "default-pass" "node-id" "cluster" "tls-cert" "tls-key")) -}}
{{- fail (printf "settings.%s is set by the chart; see values.yaml for the value that governs it" $name) -}}
{{- end -}}
{{- /* Helm reads every number as a float, and would write a large one with an exponent. */ -}}
{{- $_ := set $all $name (kindIs "float64" $value | ternary (int64 $value) $value | toString) -}}
{{- end -}}
{{- merge $own $all | toYaml -}}
{{- end }}
