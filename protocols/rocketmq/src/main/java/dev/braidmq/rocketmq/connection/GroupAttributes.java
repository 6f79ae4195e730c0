package dev.braidmq.rocketmq.connection;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Value;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * A group's settings beyond those that the engine acts on, each kept as its JSON text. Braid acts on those that
 * RocketMQ's broker does for a remoting client. The rest are for replicas, POP and the proxy, and are only reported.
 */
public final class GroupAttributes {
    private static final int MAX_CHARACTERS = 16 << 10;
    private static final Set<String> KEPT_APART = Set.of("groupName", "consumeEnable", "retryMaxTimes");
    private static final Value OFF = new Value.Chars("false");

    private GroupAttributes() {}

    public static Map<String, Value> of(JsonNode settings) {
        if (settings.path("retryQueueNums").asInt(1) != 1) {
            throw Rejection.error("a group's retry topic has one queue, so retryQueueNums must be 1");
        }
        if (!settings.path("attributes").isEmpty()) {
            throw Rejection.error("a group's attributes are for priority and lite topics, which Braid does not have");
        }
        if (settings.toString().length() > MAX_CHARACTERS) {
            throw Rejection.error("a group's settings may have at most " + MAX_CHARACTERS + " characters");
        }
        Map<String, Value> attributes = new HashMap<>();
        settings.forEachEntry((name, value) -> attributes.put(name, new Value.Chars(value.toString())));
        attributes.keySet().removeAll(KEPT_APART);
        return attributes;
    }

    /** Adds them to the description of a group. */
    public static ObjectNode describe(Map<String, Value> attributes, ObjectNode group) {
        attributes.forEach((name, value) -> group.putRawValue(name, new RawValue(value.show())));
        return group;
    }

    /** Returns one of a group's settings, or a missing node. */
    public static JsonNode read(Session session, String group, String name) {
        Value text = session.groups().attributes(group).get(name);
        return Json.parseOwn(text == null ? "" : text.show());
    }

    public static void requireBroadcast(Session session, String group) {
        if (OFF.equals(session.groups().attributes(group).get("consumeBroadcastEnable"))) {
            throw new Rejection(
                    Result.FORBIDDEN,
                    "group '" + group + "' may not consume by broadcast; allow it with mqadmin updateSubGroup -d true");
        }
    }

    /** Whether members are told when others come and go. */
    static boolean notifiesMembers(Session session, String group) {
        return !OFF.equals(session.groups().attributes(group).get("notifyConsumerIdsChangedEnable"));
    }
}
