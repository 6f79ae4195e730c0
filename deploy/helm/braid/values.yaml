# docs/kubernetes.md explains the chart.

# 1 is a single node. 3 survive the loss of one, and 5 of two. Changing it later takes steps of its own.
replicas: 1

image:
  # Required: where you pushed the image that Braid's Dockerfile builds.
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The first administrator. It is made once, with the data; change its password with `braid user update`.
auth:
  username: admin
  # A Secret with the key `password`, and for a cluster also `cluster-secret`. If empty, the chart makes a random one.
  existingSecret: ""

tls:
  # A Secret with `tls.crt` and `tls.key`, as cert-manager writes it. A renewal is picked up without a restart.
  existingSecret: ""
  # Whether AMQP and Redis are still served without TLS too.
  plainPorts: false
  # Whether a cluster's nodes speak TLS to each other. The Secret then needs `ca.crt`.
  betweenNodes: false

# A number, or "off". The HTTP port stays on, for the probes.
ports:
  amqp: 5672
  amqps: 5671
  nsq: 4150
  nsq-http: 4151
  nsq-https: 4152
  nsq-lookup: 4161
  nsq-lookup-https: 4162
  redis: 6379
  rediss: 6380
  redis-sentinel: "off"
  rediss-sentinel: "off"
  rocketmq: 9876
  rocketmq-grpc: 8081
  http: 15672
  https: 15671

# Any other setting of docs/configuration.md, such as `disk-free-min: 1GiB`.
settings:
  log-format: json

definitions:
  # A Secret with the key `definitions.json`, which is imported at every start.
  existingSecret: ""

persistence:
  size: 10Gi
  # The default class if empty. It should give a block device: confirms wait for its syncs.
  storageClass: ""

resources:
  requests:
    cpu: 500m
    memory: 1Gi
  limits:
    memory: 1Gi

# Half of the memory limit is the heap. The rest is for buffers, the JVM and the page cache.
javaOptions: -XX:MaxRAMPercentage=50

service:
  type: ClusterIP
  annotations: {}

# Lets only the nodes reach the cluster's port.
networkPolicy:
  enabled: true
  # Who may reach the other ports, as a NetworkPolicy's `from`. Everyone if empty.
  clients: []

# Needs the Prometheus operator.
serviceMonitor:
  enabled: false
  # Required: a Secret with the `username` and `password` of a user who has the tag `monitoring`.
  existingSecret: ""
  interval: 30s
  labels: {}
  # With TLS, this replaces the check of the Service's name against the `ca.crt` of tls.existingSecret.
  tlsConfig: {}

# The DNS domain of the Kubernetes cluster.
clusterDomain: cluster.local

# Whether each node of a cluster must have a machine to itself.
onePerMachine: true

# On OpenShift, set runAsUser, runAsGroup and fsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault

podAnnotations: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""

# For settings that name a file or hold a secret.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
