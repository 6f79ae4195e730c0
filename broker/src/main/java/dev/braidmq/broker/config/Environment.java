package dev.braidmq.broker.config;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads the {@code BRAID_*} variables. An empty one counts as unset, which is what Compose files and charts mean. */
final class Environment {
    static final String CONFIG = Setting.VARIABLE_PREFIX + "CONFIG";

    /** What the command line reads, and a broker started from the same shell must let pass. */
    private static final Set<String> NOT_SETTINGS =
            Set.of(CONFIG, "BRAID_URL", "BRAID_USER", "BRAID_PASSWORD", "BRAID_VHOST", "BRAID_CA_FILE");

    private static final Pattern SERVICE_LINK =
            Pattern.compile(".*_(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT_\\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)");
    private static final Pattern SERVICE_URL = Pattern.compile("(tcp|udp|sctp)://.*");

    private Environment() {}

    static Source read(List<Setting> known, Map<String, String> variables) {
        Source source = new Source(known, "variable ", Setting::variable);
        new TreeMap<>(variables).forEach((name, text) -> {
            boolean ours = name.startsWith(Setting.VARIABLE_PREFIX) && !isFromKubernetes(name, text);
            if (ours && !NOT_SETTINGS.contains(name) && !text.isEmpty()) {
                source.put(source.find(name), text);
            }
        });
        return source;
    }

    /**
     * Kubernetes describes each service in variables named after it. A service called braid-amqp even yields
     * {@code BRAID_AMQP_PORT=tcp://10.0.0.1:5672}, which only the value tells from our own setting.
     */
    private static boolean isFromKubernetes(String name, String text) {
        return SERVICE_LINK.matcher(name).matches()
                || (name.endsWith("_PORT") && SERVICE_URL.matcher(text).matches());
    }
}
