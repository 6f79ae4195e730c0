package dev.braidmq.server.config;

import dev.braidmq.engine.access.AnonymousAccess;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The checked value of every {@link Setting}. Immutable, so any thread may read it. */
public final class Settings {
    private final Map<Setting, Object> values = new EnumMap<>(Setting.class);

    /** Each source overrides those before it. */
    private Settings(List<Source> sources) {
        for (Setting setting : Setting.values()) {
            String text = setting.defaultText();
            if (text != null) {
                values.put(setting, setting.parse(text, "the default of " + setting.key()));
            }
        }
        sources.forEach(source -> values.putAll(source.values()));
        for (Source source : sources) {
            requireWith(source, Setting.DEFAULT_USER, Setting.DEFAULT_PASS);
            requireWith(source, Setting.DEFAULT_PASS, Setting.DEFAULT_USER);
            requireWith(source, Setting.TLS_CERT, Setting.TLS_KEY);
            requireWith(source, Setting.TLS_KEY, Setting.TLS_CERT);
            requireWith(source, Setting.TLS_CLIENT_CA, Setting.TLS_CERT);
            requireWith(source, Setting.CLUSTER, Setting.NODE_ID);
            requireWith(source, Setting.CLUSTER, Setting.CLUSTER_SECRET_FILE);
            requireWith(source, Setting.NODE_ID, Setting.CLUSTER);
            requireWith(source, Setting.CLUSTER_SECRET_FILE, Setting.CLUSTER);
            requireWith(source, Setting.CLUSTER_SEED, Setting.CLUSTER);
            requireWith(source, Setting.CLUSTER_TLS_CA, Setting.CLUSTER);
            requireWith(source, Setting.CLUSTER_TLS_CA, Setting.TLS_CERT);
        }
        if (tlsCert() == null) {
            values.put(Setting.AMQPS_PORT, OptionalInt.empty());
            values.put(Setting.REDISS_PORT, OptionalInt.empty());
        }
        if (cluster() != null && !syncEachCommit()) {
            throw new SettingsException("a cluster always syncs before it answers; leave out durability = async");
        }
        requireDistinctPorts();
    }

    /**
     * Settings for an embedded broker, which reads neither the environment nor a file.
     *
     * @param values by {@link Setting#key()}; whatever is absent keeps its default
     * @throws SettingsException if one is unknown or malformed
     */
    public static Settings of(Map<String, String> values) {
        Source source = new Source("key ", Setting::key);
        values.forEach((key, text) -> source.put(source.find(key), text));
        return new Settings(List.of(source));
    }

    /**
     * Settings for a process: a flag beats a variable, which beats the file.
     *
     * @param configFile the TOML file, or null for the one that {@code BRAID_CONFIG} names, if any
     * @throws SettingsException if one is unknown or malformed, even where another source overrides it
     */
    public static Settings load(Map<Setting, String> flags, Map<String, String> variables, @Nullable Path configFile) {
        List<Source> sources = new ArrayList<>();
        String named = variables.getOrDefault(Environment.CONFIG, "");
        if (configFile != null || !named.isEmpty()) {
            sources.add(new ConfigFile(configFile != null ? configFile : Path.of(named)).read());
        }
        sources.add(Environment.read(variables));
        Source commandLine = new Source("flag ", Setting::flag);
        flags.forEach(commandLine::put);
        sources.add(commandLine);
        return new Settings(sources);
    }

    public Path dataDir() {
        return get(Setting.DATA_DIR, Path.class);
    }

    public InetAddress bind() {
        return get(Setting.BIND, InetAddress.class);
    }

    /** The value of a port setting: empty when the listener is off, 0 for any free port. */
    public OptionalInt port(Setting setting) {
        return get(setting, OptionalInt.class);
    }

    public OptionalInt amqpPort() {
        return port(Setting.AMQP_PORT);
    }

    /** Empty also when there is no certificate to serve. */
    public OptionalInt amqpsPort() {
        return port(Setting.AMQPS_PORT);
    }

    public OptionalInt httpPort() {
        return port(Setting.HTTP_PORT);
    }

    public boolean syncEachCommit() {
        return get(Setting.DURABILITY, String.class).equals("sync");
    }

    public Duration undeliverableMaxAge() {
        return get(Setting.UNDELIVERABLE_MAX_AGE, Duration.class);
    }

    public long undeliverableMaxBytes() {
        return get(Setting.UNDELIVERABLE_MAX_SIZE, Long.class);
    }

    public long diskFreeMinBytes() {
        return get(Setting.DISK_FREE_MIN, Long.class);
    }

    public @Nullable String defaultUser() {
        return (String) values.get(Setting.DEFAULT_USER);
    }

    public @Nullable String advertise() {
        return (String) values.get(Setting.ADVERTISE);
    }

    public @Nullable String defaultPass() {
        return (String) values.get(Setting.DEFAULT_PASS);
    }

    public @Nullable Path definitions() {
        return (Path) values.get(Setting.DEFINITIONS);
    }

    /** Beyond loopback a proxy or sidecar may make everyone look local, so there it takes the operator's word. */
    public AnonymousAccess anonymousAccess() {
        if (!(get(Setting.ALLOW_ANONYMOUS, Object.class) instanceof Boolean anywhere)) {
            return AnonymousAccess.LOOPBACK;
        } else if (anywhere) {
            return AnonymousAccess.ANYWHERE;
        }
        return bind().isLoopbackAddress() ? AnonymousAccess.LOOPBACK_UNTIL_SECURED : AnonymousAccess.NOWHERE;
    }

    public @Nullable Path tlsCert() {
        return (Path) values.get(Setting.TLS_CERT);
    }

    public @Nullable Path tlsKey() {
        return (Path) values.get(Setting.TLS_KEY);
    }

    public @Nullable Path tlsClientCa() {
        return (Path) values.get(Setting.TLS_CLIENT_CA);
    }

    /** The list of members as it was given, or null for a single node. */
    public @Nullable String cluster() {
        return (String) values.get(Setting.CLUSTER);
    }

    public @Nullable String nodeId() {
        return (String) values.get(Setting.NODE_ID);
    }

    public @Nullable Path clusterSecretFile() {
        return (Path) values.get(Setting.CLUSTER_SECRET_FILE);
    }

    public @Nullable Path clusterTlsCa() {
        return (Path) values.get(Setting.CLUSTER_TLS_CA);
    }

    public boolean clusterSeed() {
        return get(Setting.CLUSTER_SEED, Boolean.class);
    }

    public long clusterLogBytes() {
        return get(Setting.CLUSTER_LOG_SIZE, Long.class);
    }

    public int maxMessageBytes() {
        return getInt(Setting.MAX_MESSAGE_SIZE);
    }

    public int nsqMaxMessageBytes() {
        return getInt(Setting.NSQ_MAX_MESSAGE_SIZE);
    }

    public long redisMaxMemoryBytes() {
        return Math.min(
                get(Setting.REDIS_MAX_MEMORY, Long.class), Runtime.getRuntime().maxMemory() / 3);
    }

    public Duration redisScriptTimeout() {
        return get(Setting.REDIS_SCRIPT_TIMEOUT, Duration.class);
    }

    public int redisScriptMemoryBytes() {
        return getInt(Setting.REDIS_SCRIPT_MEMORY);
    }

    public int maxTableDepth() {
        return getInt(Setting.MAX_TABLE_DEPTH);
    }

    public int maxConnections() {
        return getInt(Setting.MAX_CONNECTIONS);
    }

    public int rocketMqAdvertisePort() {
        return getInt(Setting.ROCKETMQ_ADVERTISE_PORT);
    }

    public int maxChannels() {
        return getInt(Setting.MAX_CHANNELS);
    }

    public Duration handshakeTimeout() {
        return get(Setting.HANDSHAKE_TIMEOUT, Duration.class);
    }

    public int maxLoginBytes() {
        return getInt(Setting.MAX_LOGIN_BYTES);
    }

    /** Zero when a delivery may wait for its acknowledgement without limit. */
    public Duration consumerTimeout() {
        return get(Setting.CONSUMER_TIMEOUT, Duration.class);
    }

    private <T> T get(Setting setting, Class<T> type) {
        return type.cast(Objects.requireNonNull(values.get(setting)));
    }

    private int getInt(Setting setting) {
        return Math.toIntExact(get(setting, Long.class));
    }

    private void requireWith(Source source, Setting given, Setting needed) {
        Object value = source.values().get(given);
        if (value != null && !value.equals(false) && !values.containsKey(needed)) {
            throw new SettingsException(
                    source.origin(given) + " needs " + source.spell(needed) + "; set that too, or neither");
        }
    }

    private void requireDistinctPorts() {
        Map<Integer, Setting> owners = new HashMap<>();
        values.forEach((setting, value) -> {
            if (value instanceof OptionalInt port && port.orElse(0) != 0) {
                Setting other = owners.put(port.getAsInt(), setting);
                if (other != null) {
                    throw new SettingsException(other.key() + " and " + setting.key() + " are both " + port.getAsInt()
                            + "; give each its own port, or turn one off");
                }
            }
        });
    }
}
