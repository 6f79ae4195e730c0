package dev.braidmq.admin.management;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.catalog.ExchangeView;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.link.job.ListFormat;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.routing.BindingView;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** The things that a definitions file holds, to and from JSON. The routes for each thing use the same shapes. */
public final class DefinitionJson {
    private static final int MAX_KEY_BYTES = 255;
    private static final String QUEUE_TYPE = "x-queue-type";

    private DefinitionJson() {}

    static String shortType(String type) {
        return type.replaceFirst("^rabbit_(\\w+)_queue$", "$1");
    }

    static ObjectNode of(User user, Limits limits) {
        PasswordHash password = user.password();
        ObjectNode row = Json.object()
                .put("name", user.name())
                .put("password_hash", password == null ? "" : password.base64())
                .put(
                        "hashing_algorithm",
                        (password == null ? PasswordHash.Algorithm.PBKDF2 : password.algorithm()).label());
        user.tags().forEach(row.putArray("tags")::add);
        return row.set("limits", TenantJson.of(limits));
    }

    static ObjectNode of(String vhost, String user, Permission granted) {
        return Json.object()
                .put("vhost", vhost)
                .put("user", user)
                .put("configure", granted.configure().source())
                .put("write", granted.write().source())
                .put("read", granted.read().source());
    }

    static Permission permission(Form form) {
        return Permission.of(form.text("configure"), form.text("write"), form.text("read"));
    }

    static ObjectNode of(String vhost, Policy policy) {
        return Json.object()
                .put("vhost", vhost)
                .put("name", policy.name())
                .put("pattern", policy.pattern().source())
                .put("apply-to", policy.scope().label())
                .put("priority", policy.priority())
                .set("definition", Json.fromTable(policy.definition()));
    }

    static Policy policy(Policy.Kind kind, String name, Form form) {
        if (!form.has("definition")) {
            throw Form.invalid("definition", "an object");
        }
        return new Policy(
                kind,
                name,
                NamePattern.of(form.text("pattern")),
                Policy.Scope.labelled(form.text("apply-to", "all")),
                form.whole("priority", Long.MIN_VALUE, Long.MAX_VALUE, 0),
                form.table("definition"));
    }

    static ObjectNode of(String vhost, String name, QueueSpec spec) {
        Value type = spec.arguments().get(QUEUE_TYPE);
        return Json.object()
                .put("vhost", vhost)
                .put("name", name)
                .put("type", type == null ? "classic" : type.show())
                .put("durable", spec.durable())
                .put("auto_delete", spec.autoDelete())
                .set("arguments", Json.fromTable(spec.arguments()));
    }

    /** The type may stand beside the arguments, where an empty one is none, and some releases export the argument as "undefined". */
    static QueueSpec queue(Form form) {
        Map<String, Value> arguments = form.table("arguments");
        arguments.remove(QUEUE_TYPE, new Value.Chars("undefined"));
        if (!form.text("type", "").isEmpty()) {
            arguments.putIfAbsent(QUEUE_TYPE, new Value.Chars(shortType(form.text("type"))));
        }
        return new QueueSpec(form.flag("durable", true), false, form.flag("auto_delete", false), arguments);
    }

    static ObjectNode of(ExchangeView exchange) {
        return Json.object()
                .put("vhost", exchange.vhost())
                .put("name", exchange.name())
                .put("type", exchange.spec().type().label())
                .put("durable", exchange.spec().durable())
                .put("auto_delete", exchange.spec().autoDelete())
                .put("internal", exchange.spec().internal())
                .set("arguments", Json.fromTable(exchange.spec().arguments()));
    }

    static ExchangeSpec exchange(Form form) {
        ExchangeType type = ExchangeType.labelled(form.text("type"));
        if (type == null) {
            throw Form.invalid(
                    "type",
                    Arrays.stream(ExchangeType.values())
                            .map(ExchangeType::label)
                            .collect(Collectors.joining(", ", "one of ", "")));
        }
        return new ExchangeSpec(
                type,
                form.flag("durable", true),
                form.flag("auto_delete", false),
                form.flag("internal", false),
                form.table("arguments"));
    }

    static ObjectNode of(BindingView binding) {
        return Json.object()
                .put("vhost", binding.vhost())
                .put("source", binding.source())
                .put("destination", binding.destination())
                .put("destination_type", binding.target() == Exchanges.Target.EXCHANGE ? "exchange" : "queue")
                .put("routing_key", binding.key())
                .set("arguments", Json.fromTable(binding.arguments()));
    }

    public static ObjectNode of(String vhost, LinkSpec link) {
        return Json.object()
                .put("vhost", vhost)
                .put("source", link.source().toString())
                .put("destination", link.destination().toString())
                .put("key", link.key())
                .put("old_end", link.oldEnd() == Side.LEFT ? "left" : "right")
                .put("as", Objects.toString(link.format(), null));
    }

    public static LinkSpec link(Form form) {
        return new LinkSpec(
                Address.parse(form.text("source")),
                Address.parse(form.text("destination")),
                form.text("key", ""),
                form.choice("old_end", "left", "right").equals("left") ? Side.LEFT : Side.RIGHT,
                form.has("as") ? ListFormat.parse(form.text("as")) : null);
    }

    static String routingKey(Form form) {
        String key = form.text("routing_key", "");
        if (Text.encode(key).length > MAX_KEY_BYTES) {
            throw Form.invalid("routing_key", "at most " + MAX_KEY_BYTES + " bytes");
        }
        return key;
    }
}
