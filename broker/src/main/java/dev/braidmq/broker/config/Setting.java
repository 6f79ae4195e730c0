package dev.braidmq.broker.config;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One setting. Its key gives its flag, its variable and its TOML key. The constants are those that every broker has;
 * a protocol makes its own with the static methods, and lists them in its descriptor.
 */
public final class Setting {
    public static final Setting DATA_DIR =
            plain("data-dir", Format.PATH, "./braid-data", "The folder that holds all data. It is made if missing.");
    public static final Setting BIND =
            plain("bind", Format.ADDRESS, "127.0.0.1", "The address that every listener binds; 0.0.0.0 for all.");
    public static final Setting ADVERTISE = plain(
            "advertise",
            Format.NAME,
            null,
            "The host that lookups tell clients to dial, in place of the one they reached.");
    public static final Setting DURABILITY = plain(
            "durability",
            Format.DURABILITY,
            "sync",
            "sync answers after fdatasync; async after the write, syncing each second.");
    public static final Setting MEMORY_BUDGET = plain(
            "memory-budget",
            Format.SIZE,
            null,
            "The memory for queues, topics, consumers and all else that clients create, if less than the heap allows.");
    public static final Setting DISK_FREE_MIN =
            plain("disk-free-min", Format.SIZE, "256MiB", "Publishers are blocked while the disk has less free space.");
    public static final Setting UNDELIVERABLE_MAX_AGE = duration(
            "undeliverable-max-age", "72h", 1, Format.MAX_MILLIS, "How long an undeliverable message is kept.");
    public static final Setting UNDELIVERABLE_MAX_SIZE = plain(
            "undeliverable-max-size", Format.SIZE, "1GiB", "The most space for each vhost's undeliverable messages.");
    public static final Setting DEFAULT_USER =
            plain("default-user", Format.NAME, null, "Made an administrator when none can log in, as in a new folder.");
    public static final Setting DEFAULT_PASS =
            plain("default-pass", Format.PASSWORD, null, "That administrator's password.");
    public static final Setting DEFINITIONS = plain(
            "definitions",
            Format.PATH,
            null,
            "A definitions.json from RabbitMQ or braid export, imported at every start.");
    public static final Setting ALLOW_ANONYMOUS = plain(
            "allow-anonymous",
            Format.SWITCH_OR_LOOPBACK,
            "false",
            "Serve guest and clients without credentials always: from any address, or only from loopback.");
    public static final Setting TLS_CERT =
            plain("tls-cert", Format.PATH, null, "The PEM file with the server's certificate chain.");
    public static final Setting TLS_KEY =
            plain("tls-key", Format.PATH, null, "The PEM file with that certificate's private key.");
    public static final Setting TLS_KEY_PASSWORD =
            plain("tls-key-password", Format.PASSWORD, null, "The password of that key, if it is encrypted.");
    public static final Setting TLS_CLIENT_CA = plain(
            "tls-client-ca",
            Format.PATH,
            null,
            "A PEM file of authorities; TLS clients must show a certificate from one.");
    public static final Setting TLS_LOGIN_FROM = plain(
            "tls-login-from",
            Format.CERTIFICATE_FIELD,
            null,
            "Let AMQP clients log in by certificate, as the user in its distinguished_name, common_name, dns, email or uri.");
    public static final Setting OAUTH2_JWKS = plain(
            "oauth2-jwks",
            Format.PATH_OR_URL,
            null,
            "The JSON Web Key Set of an issuer whose tokens may stand for passwords.");
    public static final Setting OAUTH2_JWKS_CA = plain(
            "oauth2-jwks-ca",
            Format.PATH,
            null,
            "A PEM file of the authorities to trust for that URL, in place of Java's.");
    public static final Setting OAUTH2_RESOURCE_SERVER_ID =
            plain("oauth2-resource-server-id", Format.NAME, null, "The audience that a token must name.");
    public static final Setting OAUTH2_ISSUER =
            plain("oauth2-issuer", Format.NAME, null, "The issuer that a token must name.");
    public static final Setting OAUTH2_SCOPE_PREFIX = plain(
            "oauth2-scope-prefix",
            Format.NAME,
            null,
            "What the broker's scopes begin with, or none, in place of that audience and a dot.");
    public static final Setting OAUTH2_SCOPE_CLAIMS = plain(
            "oauth2-scope-claims",
            Format.NAME,
            null,
            "More claims that hold scopes, such as realm_access.roles, with commas between.");
    public static final Setting OAUTH2_USERNAME_CLAIMS = plain(
            "oauth2-username-claims",
            Format.NAME,
            null,
            "Claims that name the user ahead of sub and client_id, with commas between.");
    public static final Setting CLUSTER = plain(
                    "cluster",
                    Format.NAME,
                    null,
                    "The nodes of a cluster, this one too, as n1=HOST:PORT,n2=HOST:PORT,n3=HOST:PORT.")
            .withPlaceholder("NODES");
    public static final Setting NODE_ID = plain("node-id", Format.NAME, null, "Which of them this node is.");
    public static final Setting CLUSTER_SECRET_FILE =
            plain("cluster-secret-file", Format.PATH, null, "A file with the secret that all nodes share.");
    public static final Setting CLUSTER_TLS_CA = plain(
            "cluster-tls-ca",
            Format.PATH,
            null,
            "A PEM file of authorities; nodes then use TLS, each with its --tls-cert.");
    public static final Setting CLUSTER_SEED = plain(
            "cluster-seed",
            Format.SWITCH,
            "false",
            "Found the cluster with the data that this node had as a single one.");
    public static final Setting CLUSTER_LOG_SIZE =
            size("cluster-log-size", "256MiB", 1, 4L << 30, "How far a node may fall behind before it needs a copy.");
    public static final Setting CLUSTER_DRAIN_TIME = duration(
            "cluster-drain-time", "35s", 0, 600_000, "How long a stopping node waits for RocketMQ's clients to move.");
    public static final Setting MAX_MESSAGE_SIZE =
            size("max-message-size", "16MiB", 1, 512L << 20, "The largest message body.");
    public static final Setting MAX_CONNECTIONS =
            count("max-connections", "10000", 1, Integer.MAX_VALUE, "The most client connections open at once.");
    public static final Setting HANDSHAKE_TIMEOUT =
            duration("handshake-timeout", "10s", 1, Format.MAX_MILLIS, "How long a client may take to log in.");
    public static final Setting MAX_LOGIN_BYTES =
            size("max-login-bytes", "16KiB", 1, 512L << 20, "How much a client may send before it has logged in.");
    public static final Setting CONSUMER_TIMEOUT = duration(
            "consumer-timeout", "30m", 0, Format.MAX_MILLIS, "How long a delivery may await its ack; 0 is no limit.");

    public static final Setting LOG_FORMAT =
            plain("log-format", Format.LOG_FORMAT, "text", "json writes each line of the log as a JSON object.");
    public static final Setting LOG_EXCHANGE =
            plain("log-exchange", Format.SWITCH, "false", "Also publish the log to the exchange amq.rabbitmq.log.");

    static final String VARIABLE_PREFIX = "BRAID_";
    static final String PORT_SUFFIX = "-port";

    private final String key;
    private final Format format;
    private final @Nullable String defaultText;
    private final long min;
    private final long max;
    private final String help;
    private final String placeholder;
    private final @Nullable Setting mainPort;

    private Setting(
            String key,
            Format format,
            @Nullable String defaultText,
            long min,
            long max,
            String help,
            String placeholder,
            @Nullable Setting mainPort) {
        this.key = key;
        this.format = format;
        this.defaultText = defaultText;
        this.min = min;
        this.max = max;
        this.help = help;
        this.placeholder = placeholder;
        this.mainPort = mainPort;
    }

    /** Makes the setting {@code LISTENER-port}. */
    public static Setting port(String listener, int defaultPort, String help) {
        return plain(listener + PORT_SUFFIX, Format.PORT, Integer.toString(defaultPort), help);
    }

    /** Makes the setting of a port that is off unless there is a certificate to serve. */
    public static Setting tlsPort(String listener, int defaultPort, String help) {
        return plain(listener + PORT_SUFFIX, Format.TLS_PORT, Integer.toString(defaultPort), help);
    }

    /** Makes a setting that takes classes of keyspace events, and is unset by default. */
    public static Setting eventClasses(String key, String help) {
        return plain(key, Format.EVENT_CLASSES, null, help);
    }

    /** Makes a setting that takes a whole number. The bounds are inclusive. */
    public static Setting count(String key, String defaultText, long min, long max, String help) {
        return bounded(key, Format.COUNT, defaultText, min, max, help);
    }

    /** Makes a setting that takes a size, such as 64KiB. */
    public static Setting size(String key, String defaultText, long minBytes, long maxBytes, String help) {
        return bounded(key, Format.SIZE, defaultText, minBytes, maxBytes, help);
    }

    /** Makes a setting that takes a time, such as 10s. */
    public static Setting duration(String key, String defaultText, long minMillis, long maxMillis, String help) {
        return bounded(key, Format.DURATION, defaultText, minMillis, maxMillis, help);
    }

    /** Makes a setting that takes one or more names, with commas between them. */
    public static Setting names(String key, String defaultText, String help) {
        return plain(key, Format.NAMES, defaultText, help);
    }

    private static Setting plain(String key, Format format, @Nullable String defaultText, String help) {
        return bounded(key, format, defaultText, 0, Long.MAX_VALUE, help);
    }

    private static Setting bounded(
            String key, Format format, @Nullable String defaultText, long min, long max, String help) {
        return new Setting(key, format, defaultText, min, max, help, format.placeholder(), null);
    }

    /** Returns the same setting with another word for its value in the help. */
    public Setting withPlaceholder(String word) {
        return new Setting(key, format, defaultText, min, max, help, word, mainPort);
    }

    public Setting withDefault(String text) {
        return new Setting(key, format, text, min, max, help, placeholder, mainPort);
    }

    /**
     * Returns a port whose default gives way. It is taken only while another port has its own default, and only if it is
     * free. It is 0 while the other is 0, and otherwise off. So brokers that were kept apart without it stay apart.
     */
    public Setting beside(Setting port) {
        return new Setting(key, format, defaultText, min, max, help, placeholder, port);
    }

    /** Returns the port that its default depends on, if any. */
    public @Nullable Setting mainPort() {
        return mainPort;
    }

    /** The TOML key, such as {@code data-dir}. */
    public String key() {
        return key;
    }

    public String flag() {
        return "--" + key;
    }

    public String variable() {
        return VARIABLE_PREFIX + key.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    /** What stands for the value in the help, such as {@code PORT}. */
    public String placeholder() {
        return placeholder;
    }

    /** Whether the flag alone, with no value, means true. */
    public boolean isSwitch() {
        return format == Format.SWITCH || format == Format.SWITCH_OR_LOOPBACK;
    }

    /** Whether it is the port of a listener. */
    public boolean isPort() {
        return format == Format.PORT || isTlsPort();
    }

    public boolean isTlsPort() {
        return format == Format.TLS_PORT;
    }

    @Override
    public String toString() {
        return key;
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
