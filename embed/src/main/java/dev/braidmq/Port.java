package dev.braidmq;

import java.util.Locale;

/** A port that a broker can listen on. */
public enum Port {
    /** AMQP 0-9-1, for RabbitMQ's clients. */
    AMQP,
    /** AMQP over TLS, which is open only when {@code tls-cert} is set. */
    AMQPS,
    /** NSQ's TCP protocol. */
    NSQ,
    /** The HTTP API of nsqd. */
    NSQ_HTTP,
    /** The HTTP API of nsqlookupd. */
    NSQ_LOOKUP,
    /** Redis. */
    REDIS,
    /** Redis over TLS, which is open only when {@code tls-cert} is set. */
    REDISS,
    /** RocketMQ's name server and broker. */
    ROCKETMQ,
    /** The console, the HTTP API, health checks and metrics. */
    HTTP,
    /** The same over TLS, which is open only when {@code tls-cert} is set. */
    HTTPS,
    /** The HTTP API of nsqd over TLS, which is open only when {@code tls-cert} is set. */
    NSQ_HTTPS,
    /** The HTTP API of nsqlookupd over TLS, which is open only when {@code tls-cert} is set. */
    NSQ_LOOKUP_HTTPS,
    /** Redis Sentinel, which is open only when it is given a number. */
    REDIS_SENTINEL,
    /** The same over TLS, which also needs {@code tls-cert}. */
    REDISS_SENTINEL,
    /** RocketMQ's gRPC protocol, for the clients of RocketMQ 5. */
    ROCKETMQ_GRPC;

    String listener() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
