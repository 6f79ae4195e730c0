apiVersion: v2
name: braid
description: A message broker for RabbitMQ, NSQ, RocketMQ and Redis clients, as one node or a cluster.
type: application
version: 0.1.0
appVersion: 0.1.0-SNAPSHOT
kubeVersion: ">=1.25.0-0"
