package dev.braidmq.admin.management;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.ConsumeModeJson;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.engine.definitions.Definitions.DefinedGroup;
import dev.braidmq.engine.definitions.Definitions.DefinedLink;
import dev.braidmq.engine.definitions.Definitions.DefinedQueue;
import dev.braidmq.engine.definitions.Definitions.In;
import dev.braidmq.engine.definitions.Definitions.Retention;
import dev.braidmq.engine.definitions.Definitions.TopicDetails;
import dev.braidmq.engine.group.ConsumeMode;
import dev.braidmq.engine.group.GroupSettings;
import dev.braidmq.engine.keyspace.events.EventClasses;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.routing.BindingView;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What a definitions file holds for Braid alone, to and from JSON. It is all in fields that RabbitMQ passes over. */
final class BraidDefinitionJson {
    static final String TOPICS = "braid_topics";
    static final String GROUPS = "braid_groups";
    static final String BINDINGS = "braid_bindings";
    static final String LINKS = "braid_links";
    static final String REDIS = "braid_redis";

    /** Within a stream, what there is to say of it as a topic. */
    static final String TOPIC = "braid_topic";

    private static final String CHANNEL_ARGUMENTS = "channel_arguments";
    private static final String NOTIFICATIONS = "notify_keyspace_events";

    private BraidDefinitionJson() {}

    static ObjectNode ofQueue(In<DefinedQueue> queue) {
        ObjectNode row =
                DefinitionJson.of(queue.vhost(), queue.name(), queue.thing().spec());
        TopicDetails topic = queue.thing().topic();
        if (topic != null) {
            ObjectNode details = row.putObject(TOPIC)
                    .put("retention", topic.retention().label())
                    .put("amqp", topic.role().label())
                    .put("partitions", topic.shape().partitions())
                    .put("readable", topic.shape().readable())
                    .put("writable", topic.shape().writable());
            topic.channels().forEach(details.putArray("channels")::add);
            topic.channelArguments()
                    .forEach((channel, arguments) ->
                            details.withObjectProperty(CHANNEL_ARGUMENTS).set(channel, Json.fromTable(arguments)));
            details.set("attributes", Json.fromTable(topic.attributes()));
        }
        return row;
    }

    static DefinedQueue queue(Form form) {
        QueueSpec spec = DefinitionJson.queue(form);
        if (!form.has(TOPIC)) {
            return new DefinedQueue(spec, null);
        } else if (!form.fields().get(TOPIC).isObject()) {
            throw Form.invalid(TOPIC, "an object");
        }
        Form topic = new Form(form.fields().get(TOPIC));
        long declared = spec.arguments().get("x-partitions") instanceof Value.Whole whole ? whole.value() : 1;
        return new DefinedQueue(
                spec,
                new TopicDetails(
                        Retention.valueOf(topic.choice("retention", "stream", "nsq", "rocketmq")
                                .toUpperCase(Locale.ROOT)),
                        StreamRole.valueOf(topic.choice("amqp", "shared", "declared", "hidden")
                                .toUpperCase(Locale.ROOT)),
                        new TopicShape(
                                (int) topic.whole("partitions", 1, TopicShape.MAX_PARTITIONS, declared),
                                topic.flag("readable", true),
                                topic.flag("writable", true)),
                        names(topic, "channels"),
                        channelArguments(topic),
                        topic.table("attributes")));
    }

    static ObjectNode ofGroup(In<DefinedGroup> group) {
        ObjectNode row = Json.object()
                .put("vhost", group.vhost())
                .put("name", group.name())
                .put("enabled", group.thing().settings().enabled())
                .put("max_retries", group.thing().settings().maxRetries());
        group.thing().topics().forEach(row.putArray("topics")::add);
        group.thing().sources().forEach(row.putArray("has_read")::add);
        group.thing()
                .modes()
                .forEach((topic, mode) -> row.withObjectProperty("modes").set(topic, ConsumeModeJson.of(mode)));
        return row.set("attributes", Json.fromTable(group.thing().attributes()));
    }

    static DefinedGroup group(Form form) {
        GroupSettings usual = GroupSettings.DEFAULT;
        return new DefinedGroup(
                new GroupSettings(form.flag("enabled", usual.enabled()), (int)
                        form.whole("max_retries", 0, Integer.MAX_VALUE, usual.maxRetries())),
                names(form, "has_read"),
                names(form, "topics"),
                jsonTexts(form, "attributes"),
                modes(form));
    }

    static ObjectNode ofBinding(BindingView binding) {
        return ArgumentTypes.note(DefinitionJson.of(binding), binding.arguments());
    }

    static ObjectNode ofLink(In<DefinedLink> link) {
        ObjectNode row = DefinitionJson.of(link.vhost(), link.thing().spec());
        return link.thing().stalled() ? row.put("stalled", true) : row;
    }

    static DefinedLink link(Form form) {
        return new DefinedLink(DefinitionJson.link(form), form.flag("stalled", false));
    }

    static ObjectNode ofNotifications(In<EventClasses> classes) {
        return Json.object()
                .put("vhost", classes.vhost())
                .put(NOTIFICATIONS, classes.thing().toString());
    }

    static EventClasses notifications(Form form) {
        EventClasses classes = EventClasses.parse(form.text(NOTIFICATIONS));
        if (classes == null) {
            throw Form.invalid(NOTIFICATIONS, "letters among Ag$lshzxeKEtmdn");
        }
        return classes;
    }

    /** RocketMQ's settings of a group are kept as the JSON that they came in, and are sent back unread. */
    private static Map<String, Value> jsonTexts(Form form, String field) {
        Map<String, Value> table = form.table(field);
        for (Value value : table.values()) {
            byte[] wrapped = Text.encode("{\"value\":" + value.show() + "}");
            if (Json.read(wrapped, Json.MAX_TOKENS).fields().size() != 1) {
                throw Form.invalid(field, "an object of strings that each hold one JSON value");
            }
        }
        return table;
    }

    private static Map<String, ConsumeMode> modes(Form group) {
        JsonNode modes = group.fields().path("modes");
        if (group.has("modes") && !(modes.isObject() && modes.valueStream().allMatch(JsonNode::isObject))) {
            throw Form.invalid("modes", "an object with an object for each topic");
        }
        Map<String, ConsumeMode> byTopic = new TreeMap<>();
        modes.forEachEntry((topic, mode) -> byTopic.put(topic, ConsumeModeJson.read(new Form(mode))));
        byTopic.values().removeIf(ConsumeMode.DEFAULT::equals);
        return byTopic;
    }

    private static Map<String, Map<String, Value>> channelArguments(Form topic) {
        Map<String, Map<String, Value>> byChannel = new TreeMap<>();
        topic.table(CHANNEL_ARGUMENTS).forEach((channel, value) -> {
            if (!(value instanceof Value.Table arguments)) {
                throw Form.invalid(CHANNEL_ARGUMENTS, "an object with an object for each channel");
            }
            byChannel.put(channel, arguments.fields());
        });
        return byChannel;
    }

    /** A name may hold a comma, so only an array will do. */
    private static List<String> names(Form form, String field) {
        JsonNode names = form.fields().path(field);
        if (form.has(field) && !(names.isArray() && names.valueStream().allMatch(JsonNode::isTextual))) {
            throw Form.invalid(field, "an array of strings");
        }
        return names.valueStream().map(JsonNode::textValue).toList();
    }
}
