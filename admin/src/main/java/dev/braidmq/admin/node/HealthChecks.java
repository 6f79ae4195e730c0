package dev.braidmq.admin.node;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Target;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.net.Tls;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** RabbitMQ's health checks of one node. A node that does not lead answers them itself, and none waits for the log. */
public final class HealthChecks {
    public static final String PREFIX = "/api/health/checks/";

    /** The checks, written as routes are. */
    public static final List<String> PATHS = List.of(
            "local-alarms",
            "is-in-service",
            "ready-to-serve-clients",
            "below-node-connection-limit",
            "virtual-hosts",
            "metadata-store/initialized",
            "metadata-store/initialized/with-data",
            "node-is-quorum-critical",
            "port-listener/{port}",
            "protocol-listener/{protocols}",
            "certificate-expiration/{within}/{unit}");

    private static final Pattern ANY =
            Pattern.compile(PREFIX + "(" + String.join("|", PATHS).replaceAll("\\{\\w+}", "[^/?]+") + ")/?(\\?.*)?");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "days", ChronoUnit.DAYS, "weeks", ChronoUnit.WEEKS, "months", ChronoUnit.MONTHS, "years", ChronoUnit.YEARS);
    private static final Map<String, String> ALARM_FIELDS = Map.of("disk", "disk_free_alarm", "memory", "mem_alarm");
    private static final String NOT_SERVING = "this node is starting or stopping, or knows of no leader";
    private static final String AT_LIMIT = "the node has reached --max-connections";
    private static final String NO_LISTENER = "No active listener";

    private final LocalNode node;

    public HealthChecks(LocalNode node) {
        this.node = node;
    }

    public static boolean has(String uri) {
        return ANY.matcher(uri).matches();
    }

    /** Answers a request whose target is one of the {@link #PATHS}. */
    public Response answer(String uri) {
        List<String> parts;
        try {
            parts = Target.of(uri).parts();
        } catch (IllegalArgumentException invalid) {
            return Response.error(400, String.valueOf(invalid.getMessage()));
        }
        String last = parts.get(parts.size() - 1);
        return switch (parts.get(3)) {
            case "local-alarms" -> alarms(List.of());
            case "is-in-service" -> require(node.isReady().getAsBoolean(), NOT_SERVING);
            case "ready-to-serve-clients" ->
                node.isReady().getAsBoolean() ? belowLimit() : failed(NOT_SERVING, Json.object());
            case "below-node-connection-limit" -> belowLimit();
            // One engine holds every vhost and all metadata, so none of them can be down by itself.
            case "virtual-hosts", "metadata-store" ->
                require(node.engine().get().isPresent(), "this node has no data open");
            case "node-is-quorum-critical" -> quorumCritical();
            case "port-listener" -> portListener(last);
            case "protocol-listener" -> protocolListeners(last);
            case "certificate-expiration" -> certificateExpiration(parts.get(4), last);
            default -> Response.error(404, "no such path");
        };
    }

    /** Fails if this node has any problem, or if one of some other nodes, given by their figures, has an alarm. */
    public Response alarms(List<ObjectNode> others) {
        Engine engine = node.engine().get().orElse(null);
        List<String> problems = new ArrayList<>(engine == null ? List.of() : engine.problems());
        ObjectNode details = Json.object();
        ArrayNode alarms = details.putArray("alarms");
        if (engine != null && engine.admit(Admission.Work.PUBLISH).refuses()) {
            alarms.addObject().put("node", node.name()).put("resource", "disk");
        }
        if (engine != null && engine.isShortOfMemory()) {
            alarms.addObject().put("node", node.name()).put("resource", "memory");
        }
        for (ObjectNode other : others) {
            String name = other.path("name").asText();
            ALARM_FIELDS.forEach((resource, field) -> {
                if (other.path(field).asBoolean()) {
                    alarms.addObject().put("node", name).put("resource", resource);
                    problems.add(name + " is short of " + resource);
                }
            });
        }
        return problems.isEmpty() ? passed(Json.object()) : failed(String.join("; ", problems), details);
    }

    private static Response passed(ObjectNode details) {
        return Response.ok(details.put("status", "ok")).atOnce();
    }

    private Response belowLimit() {
        return require(node.clients().used() < node.clients().max(), AT_LIMIT);
    }

    /** All queues share one log, so either all of them would lose their majority with this node or none would. */
    private Response quorumCritical() {
        ClusterControl cluster = node.cluster();
        ClusterControl.View view = cluster == null ? null : cluster.view();
        if (view == null || view.members().size() == 1) {
            return passed(Json.object().put("reason", "single node cluster"));
        }
        List<ClusterControl.Member> voters =
                view.members().stream().filter(ClusterControl.Member::voting).toList();
        List<String> online = voters.stream()
                .filter(ClusterControl.Member::replicates)
                .map(ClusterControl.Member::name)
                .toList();
        if (!online.contains(view.node()) || online.size() - 1 > voters.size() / 2) {
            return passed(Json.object());
        }
        ObjectNode details = Json.object();
        details.putArray("queues")
                .addObject()
                .put("name", "(all)")
                .put("readable_name", "the commit log, which holds every queue")
                .put("virtual_host", "(not applicable)")
                .put("type", "process");
        return failed("the cluster would have no majority without this node; see braid cluster status", details);
    }

    private Response portListener(String given) {
        if (!given.matches("\\d{1,9}")) {
            return Response.error(400, "the port must be a number");
        }
        int port = Integer.parseInt(given);
        List<Integer> ports = node.protocols().values().stream()
                .map(InetSocketAddress::getPort)
                .toList();
        if (ports.contains(port)) {
            return passed(Json.object().put("port", port));
        }
        ObjectNode details = Json.object().put("missing", port);
        ports.forEach(details.putArray("ports")::add);
        return failed(NO_LISTENER, details);
    }

    private Response protocolListeners(String given) {
        Set<String> active = node.protocols().keySet();
        List<String> missing = Arrays.stream(given.toLowerCase(Locale.ROOT).split(",", -1))
                .map(HealthChecks::usualName)
                .filter(protocol -> !active.contains(protocol))
                .distinct()
                .toList();
        ObjectNode details = Json.object();
        active.forEach(details.putArray("protocols")::add);
        if (missing.isEmpty()) {
            return passed(details);
        }
        missing.forEach(details.putArray("missing")::add);
        return failed(NO_LISTENER, details);
    }

    private static String usualName(String protocol) {
        if (protocol.matches("amqp(0[._-]?9[._-]?1|1[._-]?0)")) {
            return "amqp";
        }
        return switch (protocol) {
            case "amqps" -> "amqp/ssl";
            case "management", "management_ui", "ui", "http_api", "http1", "http1.1" -> "http";
            default -> protocol;
        };
    }

    private Response certificateExpiration(String within, String unitName) {
        ChronoUnit unit = UNITS.get(unitName.toLowerCase(Locale.ROOT));
        if (unit == null || !within.matches("\\d{1,6}")) {
            return Response.error(400, "give a number of at most six digits, and then days, weeks, months or years");
        }
        Tls tls = node.tls();
        long nowMillis = node.engine().get().map(Engine::nowMillis).orElseGet(System::currentTimeMillis);
        Instant horizon =
                Instant.ofEpochMilli(nowMillis).plus(unit.getDuration().multipliedBy(Long.parseLong(within)));
        if (tls == null || tls.expiry().isAfter(horizon)) {
            return passed(Json.object());
        }
        ObjectNode details = Json.object();
        details.putArray("expired")
                .addObject()
                .put("node", node.name())
                .putArray("certfile_expires_on")
                .add(tls.expiry().toString());
        return failed("Certificates expiring", details);
    }

    private static Response require(boolean holds, String otherwise) {
        return holds ? passed(Json.object()) : failed(otherwise, Json.object());
    }

    private static Response failed(String reason, ObjectNode details) {
        return Response.json(503, details.put("status", "failed").put("reason", reason))
                .atOnce();
    }
}
