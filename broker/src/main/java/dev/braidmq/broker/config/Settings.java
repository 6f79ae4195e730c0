package dev.braidmq.broker.config;

import dev.braidmq.engine.access.AnonymousAccess;
import dev.braidmq.engine.keyspace.events.EventClasses;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The checked value of every {@link Setting}. Immutable, so any thread may read it. */
public final class Settings {
    /** By key, in the order of the table. */
    private final Map<String, Object> values = new LinkedHashMap<>();

    /** The keys of the ports that nobody asked for, and that a start does without if they are in use. */
    private final Set<String> optionalPorts = new HashSet<>();

    /** Each source overrides those before it. */
    Settings(List<Setting> all, List<Source> sources) {
        for (Setting setting : all) {
            Object value = defaultOf(setting);
            if (value != null) {
                values.put(setting.key(), value);
            }
        }
        sources.forEach(source -> source.values().forEach((setting, value) -> values.put(setting.key(), value)));
        for (Source source : sources) {
            requireWith(source, Setting.DEFAULT_USER, Setting.DEFAULT_PASS);
            requireWith(source, Setting.DEFAULT_PASS, Setting.DEFAULT_USER);
            requireWith(source, Setting.TLS_CERT, Setting.TLS_KEY);
            requireWith(source, Setting.TLS_KEY, Setting.TLS_CERT);
            requireWith(source, Setting.TLS_KEY_PASSWORD, Setting.TLS_KEY);
            requireWith(source, Setting.TLS_CLIENT_CA, Setting.TLS_CERT);
            requireWith(source, Setting.TLS_LOGIN_FROM, Setting.TLS_CLIENT_CA);
            requireWith(source, Setting.OAUTH2_JWKS, Setting.OAUTH2_RESOURCE_SERVER_ID);
            all.stream()
                    .filter(setting -> setting.key().startsWith("oauth2-"))
                    .forEach(setting -> requireWith(source, setting, Setting.OAUTH2_JWKS));
            requireWith(source, Setting.CLUSTER, Setting.NODE_ID);
            requireWith(source, Setting.CLUSTER, Setting.CLUSTER_SECRET_FILE);
            requireWith(source, Setting.NODE_ID, Setting.CLUSTER);
            requireWith(source, Setting.CLUSTER_SECRET_FILE, Setting.CLUSTER);
            requireWith(source, Setting.CLUSTER_SEED, Setting.CLUSTER);
            requireWith(source, Setting.CLUSTER_DRAIN_TIME, Setting.CLUSTER);
            requireWith(source, Setting.CLUSTER_TLS_CA, Setting.CLUSTER);
            requireWith(source, Setting.CLUSTER_TLS_CA, Setting.TLS_CERT);
        }
        if (tlsCert() == null) {
            all.stream().filter(Setting::isTlsPort).forEach(port -> values.put(port.key(), OptionalInt.empty()));
        }
        if (cluster() != null && !syncEachCommit()) {
            throw new SettingsException("a cluster always syncs before it answers; leave out durability = async");
        }
        for (Setting port : all) {
            Setting main = port.mainPort();
            if (main != null
                    && sources.stream().noneMatch(source -> source.values().containsKey(port))) {
                chooseDefault(port, main);
            }
        }
        requireDistinctPorts();
    }

    public Path dataDir() {
        return get(Setting.DATA_DIR, Path.class);
    }

    public InetAddress bind() {
        return get(Setting.BIND, InetAddress.class);
    }

    /** The port of a listener, such as {@code amqp}: empty when it is off, 0 for any free port. */
    public OptionalInt port(String listener) {
        return (OptionalInt) Objects.requireNonNull(values.get(listener + Setting.PORT_SUFFIX));
    }

    /** Whether the broker starts without a listener whose port is in use. */
    public boolean isPortOptional(String listener) {
        return optionalPorts.contains(listener + Setting.PORT_SUFFIX);
    }

    /** The value of a count, or of a size in bytes, whose bounds fit an int. */
    public int number(Setting setting) {
        return Math.toIntExact(get(setting, Long.class));
    }

    /** The value of a name, or null if it is unset. */
    public @Nullable String text(Setting setting) {
        return (String) values.get(setting.key());
    }

    public List<String> names(Setting setting) {
        return List.of(get(setting, String.class).split(","));
    }

    public Duration duration(Setting setting) {
        return get(setting, Duration.class);
    }

    public EventClasses eventClasses(Setting setting) {
        return values.get(setting.key()) instanceof EventClasses classes ? classes : EventClasses.NONE;
    }

    public boolean syncEachCommit() {
        return get(Setting.DURABILITY, String.class).equals("sync");
    }

    public boolean logsToExchange() {
        return get(Setting.LOG_EXCHANGE, Boolean.class);
    }

    public boolean logsJson() {
        return get(Setting.LOG_FORMAT, String.class).equals("json");
    }

    public Duration undeliverableMaxAge() {
        return get(Setting.UNDELIVERABLE_MAX_AGE, Duration.class);
    }

    public long undeliverableMaxBytes() {
        return get(Setting.UNDELIVERABLE_MAX_SIZE, Long.class);
    }

    /** Null leaves it to the heap. */
    public @Nullable Long memoryBudgetBytes() {
        return (Long) values.get(Setting.MEMORY_BUDGET.key());
    }

    public long diskFreeMinBytes() {
        return get(Setting.DISK_FREE_MIN, Long.class);
    }

    public @Nullable String defaultUser() {
        return (String) values.get(Setting.DEFAULT_USER.key());
    }

    public @Nullable String advertise() {
        return (String) values.get(Setting.ADVERTISE.key());
    }

    public @Nullable String defaultPass() {
        return (String) values.get(Setting.DEFAULT_PASS.key());
    }

    public @Nullable Path definitions() {
        return (Path) values.get(Setting.DEFINITIONS.key());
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
        return (Path) values.get(Setting.TLS_CERT.key());
    }

    public @Nullable Path tlsKey() {
        return (Path) values.get(Setting.TLS_KEY.key());
    }

    public @Nullable String tlsKeyPassword() {
        return (String) values.get(Setting.TLS_KEY_PASSWORD.key());
    }

    public @Nullable Path tlsClientCa() {
        return (Path) values.get(Setting.TLS_CLIENT_CA.key());
    }

    /** A path, or the text of a URL. Null if no tokens are taken. */
    public @Nullable Object oauth2Jwks() {
        return values.get(Setting.OAUTH2_JWKS.key());
    }

    public @Nullable Path oauth2JwksCa() {
        return (Path) values.get(Setting.OAUTH2_JWKS_CA.key());
    }

    /** The list of members as it was given, or null for a single node. */
    public @Nullable String cluster() {
        return (String) values.get(Setting.CLUSTER.key());
    }

    public @Nullable String nodeId() {
        return (String) values.get(Setting.NODE_ID.key());
    }

    public @Nullable Path clusterSecretFile() {
        return (Path) values.get(Setting.CLUSTER_SECRET_FILE.key());
    }

    public @Nullable Path clusterTlsCa() {
        return (Path) values.get(Setting.CLUSTER_TLS_CA.key());
    }

    public boolean clusterSeed() {
        return get(Setting.CLUSTER_SEED, Boolean.class);
    }

    public long clusterLogBytes() {
        return get(Setting.CLUSTER_LOG_SIZE, Long.class);
    }

    public Duration clusterDrainTime() {
        return get(Setting.CLUSTER_DRAIN_TIME, Duration.class);
    }

    public int maxMessageBytes() {
        return number(Setting.MAX_MESSAGE_SIZE);
    }

    public int maxConnections() {
        return number(Setting.MAX_CONNECTIONS);
    }

    public Duration handshakeTimeout() {
        return get(Setting.HANDSHAKE_TIMEOUT, Duration.class);
    }

    public int maxLoginBytes() {
        return number(Setting.MAX_LOGIN_BYTES);
    }

    /** Zero when a delivery may wait for its acknowledgement without limit. */
    public Duration consumerTimeout() {
        return get(Setting.CONSUMER_TIMEOUT, Duration.class);
    }

    private <T> T get(Setting setting, Class<T> type) {
        return type.cast(Objects.requireNonNull(values.get(setting.key())));
    }

    private static @Nullable Object defaultOf(Setting setting) {
        String text = setting.defaultText();
        return text == null ? null : setting.parse(text, "the default of " + setting.key());
    }

    private void requireWith(Source source, Setting given, Setting needed) {
        Object value = source.values().get(given);
        if (value != null && !value.equals(defaultOf(given)) && !values.containsKey(needed.key())) {
            throw new SettingsException(
                    source.origin(given) + " needs " + source.spell(needed) + "; set that too, or neither");
        }
    }

    private void chooseDefault(Setting port, Setting main) {
        OptionalInt ofMain = get(main, OptionalInt.class);
        OptionalInt own = get(port, OptionalInt.class);
        if (ofMain.equals(OptionalInt.of(0))) {
            values.put(port.key(), ofMain);
        } else if (Integer.toString(ofMain.orElse(0)).equals(main.defaultText())
                && Collections.frequency(values.values(), own) == 1) {
            optionalPorts.add(port.key());
        } else {
            values.put(port.key(), OptionalInt.empty());
        }
    }

    private void requireDistinctPorts() {
        Map<Integer, String> owners = new HashMap<>();
        values.forEach((key, value) -> {
            if (value instanceof OptionalInt port && port.orElse(0) != 0) {
                String other = owners.put(port.getAsInt(), key);
                if (other != null) {
                    throw new SettingsException(other + " and " + key + " are both " + port.getAsInt()
                            + "; give each its own port, or turn one off");
                }
            }
        });
    }
}
