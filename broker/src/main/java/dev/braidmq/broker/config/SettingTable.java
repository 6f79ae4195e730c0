package dev.braidmq.broker.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All the settings of a broker with certain protocols, and the ways to give them values. */
public final class SettingTable {
    private final List<Setting> all;

    /** Puts the protocols' settings among those that every broker has. */
    public SettingTable(List<Setting> ofProtocols) {
        List<Setting> settings = new ArrayList<>(List.of(Setting.DATA_DIR, Setting.BIND, Setting.ADVERTISE));
        ofProtocols.stream().filter(SettingTable::isAboutAPort).forEach(settings::add);
        settings.addAll(List.of(
                Setting.DURABILITY,
                Setting.DISK_FREE_MIN,
                Setting.MEMORY_BUDGET,
                Setting.UNDELIVERABLE_MAX_AGE,
                Setting.UNDELIVERABLE_MAX_SIZE,
                Setting.DEFAULT_USER,
                Setting.DEFAULT_PASS,
                Setting.DEFINITIONS,
                Setting.ALLOW_ANONYMOUS,
                Setting.TLS_CERT,
                Setting.TLS_KEY,
                Setting.TLS_KEY_PASSWORD,
                Setting.TLS_CLIENT_CA,
                Setting.TLS_LOGIN_FROM,
                Setting.OAUTH2_JWKS,
                Setting.OAUTH2_JWKS_CA,
                Setting.OAUTH2_RESOURCE_SERVER_ID,
                Setting.OAUTH2_ISSUER,
                Setting.OAUTH2_SCOPE_PREFIX,
                Setting.OAUTH2_SCOPE_CLAIMS,
                Setting.OAUTH2_USERNAME_CLAIMS,
                Setting.CLUSTER,
                Setting.NODE_ID,
                Setting.CLUSTER_SECRET_FILE,
                Setting.CLUSTER_TLS_CA,
                Setting.CLUSTER_SEED,
                Setting.CLUSTER_LOG_SIZE,
                Setting.CLUSTER_DRAIN_TIME,
                Setting.MAX_MESSAGE_SIZE));
        ofProtocols.stream().filter(setting -> !isAboutAPort(setting)).forEach(settings::add);
        settings.addAll(List.of(
                Setting.MAX_CONNECTIONS, Setting.HANDSHAKE_TIMEOUT, Setting.MAX_LOGIN_BYTES, Setting.CONSUMER_TIMEOUT));
        settings.addAll(List.of(Setting.LOG_FORMAT, Setting.LOG_EXCHANGE));
        Set<String> keys = new HashSet<>();
        for (Setting setting : settings) {
            if (!keys.add(setting.key())) {
                throw new IllegalArgumentException("two settings are called " + setting.key() + "; rename one");
            }
        }
        this.all = List.copyOf(settings);
    }

    /** Returns them in the order of the help. */
    public List<Setting> all() {
        return all;
    }

    /** Returns values that set every port to {@code off}, or all that are on by default to {@code 0}. The caller may add to them. */
    public Map<String, String> everyPort(String value) {
        Map<String, String> ports = new HashMap<>();
        all.stream()
                .filter(setting -> setting.isPort() && (value.equals("off") || !"off".equals(setting.defaultText())))
                .forEach(setting -> ports.put(setting.key(), value));
        return ports;
    }

    /**
     * Settings for an embedded broker, which reads neither the environment nor a file.
     *
     * @param values by {@link Setting#key()}; whatever is absent keeps its default
     * @throws SettingsException if one is unknown or malformed
     */
    public Settings of(Map<String, String> values) {
        Source source = new Source(all, "key ", Setting::key);
        values.forEach((key, text) -> source.put(source.find(key), text));
        return new Settings(all, List.of(source));
    }

    /**
     * Settings for a process: a flag beats a variable, which beats the file.
     *
     * @param configFile the TOML file, or null for the one that {@code BRAID_CONFIG} names, if any
     * @throws SettingsException if one is unknown or malformed, even where another source overrides it
     */
    public Settings load(Map<Setting, String> flags, Map<String, String> variables, @Nullable Path configFile) {
        List<Source> sources = new ArrayList<>();
        String named = variables.getOrDefault(Environment.CONFIG, "");
        if (configFile != null || !named.isEmpty()) {
            sources.add(new ConfigFile(configFile != null ? configFile : Path.of(named)).read(all));
        }
        sources.add(Environment.read(all, variables));
        Source commandLine = new Source(all, "flag ", Setting::flag);
        flags.forEach(commandLine::put);
        sources.add(commandLine);
        return new Settings(all, sources);
    }

    private static boolean isAboutAPort(Setting setting) {
        return setting.key().endsWith(Setting.PORT_SUFFIX);
    }
}
