package dev.braidmq.rocketmq.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.value.Value;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.Rejection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** A topic's order flag and attributes. They are kept and reported, and one that asks for what Braid lacks is refused. */
final class TopicAttributes {
    private static final String ORDER = "order";

    /** The values that Braid takes. As in RocketMQ's broker, no send is checked against the type of message. */
    private static final Map<String, List<String>> SUPPORTED = Map.of(
            "message.type", List.of("UNSPECIFIED", "NORMAL", "FIFO", "DELAY", "TRANSACTION", "MIXED"),
            "queue.type", List.of("SimpleCQ"),
            "cleanup.policy", List.of("DELETE"),
            "reserve.time", List.of("-1"));

    private TopicAttributes() {}

    /** Returns what a request makes of a topic's attributes. It lists only changes, as {@code +NAME=VALUE,-NAME}. */
    static Map<String, Value> updated(Map<String, Value> current, Frame request) {
        Map<String, Value> attributes = new HashMap<>(current);
        attributes.remove(ORDER);
        if (request.flag(ORDER, false)) {
            attributes.put(ORDER, new Value.Flag(true));
        }
        if (request.integer("topicSysFlag", 0) != 0) {
            throw Rejection.error("Braid has no unit topics; leave out -u and -s");
        }
        for (String change : request.text("attributes", "").split(",", -1)) {
            if (!change.isEmpty()) {
                apply(change, attributes);
            }
        }
        return attributes;
    }

    static boolean isOrdered(Map<String, Value> attributes) {
        return attributes.containsKey(ORDER);
    }

    /** Adds them to the description of a topic. */
    static ObjectNode describe(Map<String, Value> attributes, ObjectNode topic) {
        ObjectNode table = topic.put(ORDER, isOrdered(attributes)).putObject("attributes");
        attributes.forEach((name, value) -> table.put(name, value.show()));
        table.remove(ORDER);
        return topic;
    }

    private static void apply(String change, Map<String, Value> attributes) {
        String[] parts = change.substring(1).split("=", 2);
        List<String> values = SUPPORTED.get(parts[0]);
        if (values == null || change.charAt(0) != (parts.length == 2 ? '+' : '-')) {
            throw Rejection.error("write a topic's attribute as +NAME=VALUE or -NAME, with a name of "
                    + new TreeSet<>(SUPPORTED.keySet()));
        }
        if (parts.length == 1) {
            attributes.remove(parts[0]);
        } else if (values.contains(parts[1])) {
            attributes.put(parts[0], new Value.Chars(parts[1]));
        } else {
            throw Rejection.error("Braid supports " + parts[0] + " only as " + String.join(", ", values)
                    + (parts[0].equals("reserve.time") ? "; set a policy with max-age instead" : ""));
        }
    }
}
