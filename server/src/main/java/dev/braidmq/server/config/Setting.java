package dev.braidmq.server.config;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Every setting. A constant's name gives its flag, its variable and its TOML key, and its arguments give the default,
 * the parser and the help, so a new setting is one more constant.
 */
public enum Setting {
    DATA_DIR(Format.PATH, "./braid-data", "The folder that holds all data. It is made if missing."),
    BIND(Format.ADDRESS, "127.0.0.1", "The address that every listener binds; 0.0.0.0 for all."),
    ADVERTISE(Format.NAME, null, "The host that lookups tell clients to dial, in place of the one they reached."),
    AMQP_PORT(Format.PORT, "5672", "The AMQP port."),
    AMQPS_PORT(Format.PORT, "5671", "The port of AMQP over TLS, served when --tls-cert is set."),
    NSQ_PORT(Format.PORT, "4150", "The port of NSQ's TCP protocol."),
    NSQ_HTTP_PORT(Format.PORT, "4151", "The port of nsqd's HTTP API."),
    NSQ_LOOKUP_PORT(Format.PORT, "4161", "The port of nsqlookupd's HTTP API."),
    REDIS_PORT(Format.PORT, "6379", "The Redis port."),
    REDISS_PORT(Format.PORT, "6380", "The port of Redis over TLS, served when --tls-cert is set."),
    ROCKETMQ_PORT(Format.PORT, "9876", "The port of RocketMQ's name server and broker."),
    ROCKETMQ_ADVERTISE_PORT(
            Format.COUNT,
            "0",
            0,
            65535,
            "The port that RocketMQ's routes name, if it is mapped; 0 for the one reached."),
    HTTP_PORT(Format.PORT, "15672", "The port of the HTTP API and the health checks."),
    DURABILITY(Format.DURABILITY, "sync", "sync answers after fdatasync; async after the write, syncing each second."),
    DISK_FREE_MIN(Format.SIZE, "256MiB", "Publishers are blocked while the disk has less free space."),
    UNDELIVERABLE_MAX_AGE(Format.DURATION, "72h", 1, Format.MAX_MILLIS, "How long an undeliverable message is kept."),
    UNDELIVERABLE_MAX_SIZE(Format.SIZE, "1GiB", "The most space for each vhost's undeliverable messages."),
    DEFAULT_USER(Format.NAME, null, "Made an administrator when none can log in, as in a new folder."),
    DEFAULT_PASS(Format.PASSWORD, null, "That administrator's password."),
    DEFINITIONS(Format.PATH, null, "A definitions.json from RabbitMQ or braid export, imported at every start."),
    ALLOW_ANONYMOUS(
            Format.SWITCH_OR_LOOPBACK,
            "false",
            "Serve guest and clients without credentials always: from any address, or only from loopback."),
    TLS_CERT(Format.PATH, null, "The PEM file with the server's certificate chain."),
    TLS_KEY(Format.PATH, null, "The PEM file with that certificate's private key."),
    TLS_CLIENT_CA(Format.PATH, null, "A PEM file of authorities; TLS clients must show a certificate from one."),
    CLUSTER(Format.NAME, null, "The nodes of a cluster, this one too, as n1=HOST:PORT,n2=HOST:PORT,n3=HOST:PORT."),
    NODE_ID(Format.NAME, null, "Which of them this node is."),
    CLUSTER_SECRET_FILE(Format.PATH, null, "A file with the secret that all nodes share."),
    CLUSTER_TLS_CA(Format.PATH, null, "A PEM file of authorities; nodes then use TLS, each with its --tls-cert."),
    CLUSTER_SEED(Format.SWITCH, "false", "Found the cluster with the data that this node had as a single one."),
    CLUSTER_LOG_SIZE(Format.SIZE, "256MiB", 1, 4L << 30, "How far a node may fall behind before it needs a copy."),
    MAX_MESSAGE_SIZE(Format.SIZE, "16MiB", 1, 512L << 20, "The largest message body."),
    NSQ_MAX_MESSAGE_SIZE(Format.SIZE, "1MiB", 1, 16L << 20, "The largest body that NSQ clients may publish."),
    REDIS_MAX_MEMORY(
            Format.SIZE, "256MiB", 1, 1L << 30, "The memory for Redis keys; never more than a third of the heap."),
    REDIS_SCRIPT_TIMEOUT(Format.DURATION, "2s", 1, 60_000, "How long a Lua script may run; all clients wait for it."),
    REDIS_SCRIPT_MEMORY(Format.SIZE, "64MiB", 1 << 20, 1L << 30, "The memory for a Lua script, outside the heap."),
    MAX_TABLE_DEPTH(Format.COUNT, "32", 1, 256, "How deeply AMQP tables and arrays may nest."),
    MAX_CONNECTIONS(Format.COUNT, "10000", 1, Integer.MAX_VALUE, "The most client connections open at once."),
    MAX_CHANNELS(Format.COUNT, "2047", 1, 65535, "The most channels on one AMQP connection."),
    HANDSHAKE_TIMEOUT(Format.DURATION, "10s", 1, Format.MAX_MILLIS, "How long a client may take to log in."),
    MAX_LOGIN_BYTES(Format.SIZE, "16KiB", 1, 512L << 20, "How much a client may send before it has logged in."),
    CONSUMER_TIMEOUT(
            Format.DURATION, "30m", 0, Format.MAX_MILLIS, "How long a delivery may await its ack; 0 is no limit.");

    static final String VARIABLE_PREFIX = "BRAID_";

    private final Format format;
    private final @Nullable String defaultText;
    private final long min;
    private final long max;
    private final String help;

    Setting(Format format, @Nullable String defaultText, String help) {
        this(format, defaultText, 0, Long.MAX_VALUE, help);
    }

    /** The bounds are inclusive, and in bytes for a size and milliseconds for a duration. */
    Setting(Format format, @Nullable String defaultText, long min, long max, String help) {
        this.format = format;
        this.defaultText = defaultText;
        this.min = min;
        this.max = max;
        this.help = help;
    }

    /** The TOML key, such as {@code data-dir}. */
    public String key() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String flag() {
        return "--" + key();
    }

    public String variable() {
        return VARIABLE_PREFIX + name();
    }

    /** What stands for the value in the help, such as {@code PORT}. */
    public String placeholder() {
        return switch (this) {
            case DURABILITY -> "sync|async";
            case CLUSTER -> "NODES";
            case ROCKETMQ_ADVERTISE_PORT -> "NUMBER";
            case ALLOW_ANONYMOUS -> "loopback";
            default -> format == Format.SWITCH ? "false" : format.name();
        };
    }

    /** Whether the flag alone, with no value, means true. */
    public boolean isSwitch() {
        return format == Format.SWITCH || format == Format.SWITCH_OR_LOOPBACK;
    }

    /** The default as a user would type it, or null for a setting that is unset by default. */
    public @Nullable String defaultText() {
        return defaultText;
    }

    public String help() {
        return help;
    }

    /** Whether the value is free text, which a number in its place would not give back as it was typed. */
    boolean isText() {
        return format.isText();
    }

    /** @param origin where the text came from, as the error should name it */
    Object parse(String text, String origin) {
        Object value = format.parse(isText() ? text : text.strip(), min, max);
        if (value == null) {
            String shown = format == Format.PASSWORD ? "the value" : "'" + text + "'";
            String cause = text.isEmpty() ? "the value is empty" : shown + " is not valid";
            throw new SettingsException(origin + ": " + cause + "; give " + format.expected(min, max));
        }
        return value;
    }
}
