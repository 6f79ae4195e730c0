package dev.braidmq.admin.management;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.TopicGrant;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.vhost.VhostSettings;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Vhosts, limits and topic permissions, to and from JSON, for definitions files and routes alike. */
final class TenantJson {
    /** The components of the runtime parameters in which RabbitMQ keeps these. */
    static final String VHOST_LIMITS = "vhost-limits";

    static final String OPERATOR_POLICY = "operator_policy";

    static final String TRACING = "tracing";

    private static final String DEFAULT_QUEUE_TYPE = "default_queue_type";
    private static final String PROTECTED = "protected_from_deletion";

    private TenantJson() {}

    static ObjectNode of(String vhost, VhostSettings settings) {
        ObjectNode metadata = Json.object()
                .put("description", settings.description())
                .put(DEFAULT_QUEUE_TYPE, settings.defaultQueueType());
        settings.tags().forEach(metadata.putArray("tags")::add);
        if (settings.isProtected()) {
            metadata.put(PROTECTED, true);
        }
        ObjectNode row = Json.object().put("name", vhost).setAll(metadata);
        row.put(PROTECTED, settings.isProtected()).set("limits", of(settings.limits()));
        return row.set("metadata", metadata);
    }

    /** RabbitMQ's files have these within "metadata", its API has them beside it, and "undefined" stands for no type. */
    static VhostSettings.Update vhostUpdate(Form form) {
        return vhostUpdate(form, new Form(form.fields().path("metadata")));
    }

    private static VhostSettings.Update vhostUpdate(Form form, Form metadata) {
        Function<String, Form> holder = field -> metadata.has(field) ? metadata : form;
        String type = holder.apply(DEFAULT_QUEUE_TYPE).text(DEFAULT_QUEUE_TYPE, form.text("defaultqueuetype", ""));
        Limits limits = limits(form, "limits", Limit.OF_VHOST);
        return new VhostSettings.Update(
                holder.apply("description").optionalText("description"),
                holder.apply("tags").has("tags") ? holder.apply("tags").words("tags") : null,
                type.isEmpty() || type.equals("undefined") ? null : DefinitionJson.shortType(type),
                holder.apply(PROTECTED).has(PROTECTED)
                        ? Boolean.valueOf(holder.apply(PROTECTED).flag(PROTECTED, false))
                        : null,
                limits.isEmpty() ? null : limits);
    }

    /** Reads a PUT. One that sends back what a GET gave has each setting twice, and it is the outer one that was edited. */
    static VhostSettings.Update vhostUpdateOfRequest(Form form) {
        return vhostUpdate(form).then(vhostUpdate(form, new Form(Json.object())));
    }

    /** Names the limits and protection that an update asks for, where a vhost has others. */
    static List<String> unmet(VhostSettings.Update asked, VhostSettings actual) {
        VhostSettings wanted = asked.appliedTo(actual);
        List<String> names = new ArrayList<>();
        if (!wanted.limits().equals(actual.limits())) {
            names.add("limits");
        }
        if (wanted.isProtected() != actual.isProtected()) {
            names.add(PROTECTED);
        }
        return names;
    }

    static ObjectNode of(Limits limits) {
        return Json.fromTable(limits.table());
    }

    /** Reads a field that holds limits by name. Some releases export a list of objects that each have one. */
    static Limits limits(Form form, String field, List<Limit> among) {
        JsonNode given = form.fields().path(field);
        Map<Limit, Long> values = new EnumMap<>(Limit.class);
        for (JsonNode some : given.isArray() ? given : form.has(field) ? List.of(given) : List.<JsonNode>of()) {
            if (!some.isObject()) {
                throw Form.invalid(field, "an object");
            }
            for (Map.Entry<String, JsonNode> one : some.properties()) {
                values.put(
                        Limit.labelled(one.getKey(), among),
                        new Form(some).whole(one.getKey(), Long.MIN_VALUE, Long.MAX_VALUE));
            }
        }
        return new Limits(values);
    }

    static ObjectNode of(TopicGrant grant) {
        return Json.object()
                .put("vhost", grant.vhost())
                .put("user", grant.user())
                .put("exchange", grant.exchange())
                .put("write", grant.permission().write())
                .put("read", grant.permission().read());
    }

    /** Returns a vhost's limits and operator policies as RabbitMQ's runtime parameters. */
    static List<ObjectNode> parameters(Engine engine, String vhost) {
        List<ObjectNode> rows = new ArrayList<>();
        Limits limits = engine.vhosts().settings(vhost).limits();
        if (!limits.isEmpty()) {
            rows.add(parameter(vhost, VHOST_LIMITS, "limits", of(limits)));
        }
        for (Policy policy : engine.policies().in(vhost, Policy.Kind.OPERATOR)) {
            rows.add(parameter(
                    vhost,
                    OPERATOR_POLICY,
                    policy.name(),
                    DefinitionJson.of(vhost, policy).remove(List.of("vhost", "name"))));
        }
        return rows;
    }

    private static ObjectNode parameter(String vhost, String component, String name, ObjectNode value) {
        return Json.object()
                .put("vhost", vhost)
                .put("component", component)
                .put("name", name)
                .set("value", value);
    }
}
