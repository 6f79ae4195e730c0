package dev.braidmq.admin.operations;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.engine.catalog.Backlog;
import dev.braidmq.engine.settings.MessageRules;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.stats.Flow;
import dev.braidmq.engine.value.Value;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the rows of Braid's routes have in common. */
final class Rows {
    private Rows() {}

    static ObjectNode named(String vhost, String name) {
        return Json.object().put("vhost", vhost).put("name", name);
    }

    static ObjectNode put(ObjectNode row, Backlog backlog) {
        return row.put("backlog", backlog.unfinished())
                .put("ready", backlog.ready())
                .put("unacknowledged", backlog.unacknowledged())
                .put("delayed", backlog.delayed())
                .put("oldest_age_ms", backlog.oldestAgeMillis())
                .put("consumers", backlog.consumers());
    }

    static ObjectNode put(ObjectNode row, Flow flow) {
        put(row, "published", flow.published());
        put(row, "delivered", flow.delivered());
        put(row, "redelivered", flow.redelivered());
        put(row, "acknowledged", flow.acknowledged());
        return row;
    }

    static ObjectNode put(ObjectNode row, MessageRules rules) {
        return row.set("rules", Json.fromTable(rules.toTable()));
    }

    static ObjectNode putSettings(
            ObjectNode row, Map<String, Value> arguments, @Nullable Policy policy, @Nullable Policy operator) {
        row.put("operator_policy", operator == null ? null : operator.name());
        row.put("policy", policy == null ? null : policy.name()).set("arguments", Json.fromTable(arguments));
        return row.set("policy_definition", Json.fromTable(Policy.merge(policy, operator)));
    }

    static Response count(String field, long count) {
        return Response.ok(Map.of(field, count));
    }

    static void put(ObjectNode row, String name, Flow.Count count) {
        row.putObject(name).put("total", count.total()).put("rate", count.perSecond());
    }
}
