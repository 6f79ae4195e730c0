{{- $name := include "braid.name" . }}
{{- $clusterPort := include "braid.clusterPort" . -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "braid.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ $name }}-nodes
  # No node is ready until all have met, so none may wait for another to be ready.
  podManagementPolicy: Parallel
  {{- if $clusterPort }}
  minReadySeconds: 10
  {{- end }}
  selector:
    matchLabels: {{- include "braid.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "braid.labels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 90
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- if $clusterPort }}
      {{- if .Values.onePerMachine }}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {{- include "braid.selector" . | nindent 18 }}
      {{- end }}
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "braid.selector" . | nindent 14 }}
      {{- end }}
      containers:
        - name: braid
          {{- $repository := required "set image.repository to where you pushed Braid's image" .Values.image.repository }}
          image: "{{ $repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources: {{- toYaml .Values.resources | nindent 12 }}
          env:
            - name: JAVA_OPTS
              value: {{ .Values.javaOptions | quote }}
            - name: BRAID_DEFAULT_PASS
              valueFrom:
                secretKeyRef:
                  name: {{ include "braid.secret" . }}
                  key: password
            {{- if $clusterPort }}
            - name: BRAID_NODE_ID
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            {{- end }}
            {{- range $setting, $value := include "braid.settings" . | fromYaml }}
            - name: BRAID_{{ $setting | upper | replace "-" "_" }}
              value: {{ quote $value }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            {{- range $listener, $port := include "braid.ports" . | fromYaml }}
            - name: {{ include "braid.portName" $listener }}
              containerPort: {{ $port }}
            {{- end }}
            {{- if $clusterPort }}
            - name: cluster
              containerPort: {{ $clusterPort }}
            {{- end }}
          # A single node opens its ports once it has read or upgraded its data, for which it gets an hour.
          startupProbe:
            tcpSocket:
              port: http
            periodSeconds: 2
            failureThreshold: 1800
          # Not a health check: those fail during an election or on a full disk, which no restart mends.
          livenessProbe:
            tcpSocket:
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          # Rolling updates and the disruption budget go by this, so a node that only forwards clients does not count.
          readinessProbe:
            httpGet:
              path: /health/caught-up
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          {{- if $clusterPort }}
          # The Service takes a moment to stop sending new clients here.
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
          {{- end }}
          volumeMounts:
            - name: data
              mountPath: /var/lib/braid
            - name: tmp
              mountPath: /tmp
            {{- if $clusterPort }}
            - name: cluster
              mountPath: /etc/braid/cluster
              readOnly: true
            {{- end }}
            {{- range $volume := list "tls" "definitions" }}
            {{- if (get $.Values $volume).existingSecret }}
            - name: {{ $volume }}
              mountPath: /etc/braid/{{ $volume }}
              readOnly: true
            {{- end }}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        # Native libraries are unpacked there.
        - name: tmp
          emptyDir:
            sizeLimit: 128Mi
        {{- if $clusterPort }}
        - name: cluster
          secret:
            secretName: {{ include "braid.secret" . }}
            items:
              - key: cluster-secret
                path: secret
        {{- end }}
        {{- range $volume := list "tls" "definitions" }}
        {{- with (get $.Values $volume).existingSecret }}
        - name: {{ $volume }}
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.persistence.size }}
