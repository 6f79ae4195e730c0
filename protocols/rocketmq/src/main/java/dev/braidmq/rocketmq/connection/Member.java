package dev.braidmq.rocketmq.connection;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.group.GroupMember;
import dev.braidmq.rocketmq.message.OwnTopics;
import dev.braidmq.rocketmq.wire.Frame;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A client's part in one consumer group, as its last heartbeat told it. */
public final class Member implements GroupMember {
    private static final int CONSUMER_IDS_CHANGED = 40;

    public final Caller caller;

    private final String group;
    private final String clientId;
    private Map<String, Subscription> subscriptions = Map.of();
    private Map<String, String> expressions = Map.of();
    private boolean broadcast;
    private boolean pushed;
    private String startsFrom = "";
    private long heldBytes;
    private boolean noticeDue;

    public Member(Caller caller, String group, String clientId) {
        this.caller = caller;
        this.group = group;
        this.clientId = clientId;
    }

    /** Takes what a heartbeat says of the group, or rejects all of it. Some clients send the choices as numbers. */
    public void update(JsonNode data) {
        Map<String, Subscription> updated = new TreeMap<>();
        long bytes = 2L * Caller.NAME_BYTES + group.length();
        for (JsonNode one : data.path("subscriptionDataSet")) {
            String topic = Json.text(one, "topic");
            if (OwnTopics.isForPopRetries(group, topic)) {
                continue;
            }
            Subscription subscription = Subscription.of(one, subscriptions.get(topic));
            updated.put(topic, subscription);
            bytes += Caller.NAME_BYTES + topic.length() + subscription.heldBytes();
        }
        caller.hold(bytes - heldBytes);
        heldBytes = bytes;
        subscriptions = updated;
        Map<String, String> normalized = new TreeMap<>();
        updated.forEach((topic, subscription) -> normalized.put(topic, subscription.normalized()));
        expressions = Collections.unmodifiableMap(normalized);
        broadcast = List.of("BROADCASTING", "0").contains(choice(data, "messageModel"));
        pushed = List.of("CONSUME_PASSIVELY", "1").contains(choice(data, "consumeType"));
        startsFrom = switch (choice(data, "consumeFromWhere")) {
            case "CONSUME_FROM_FIRST_OFFSET", "4" -> "CONSUME_FROM_FIRST_OFFSET";
            case "CONSUME_FROM_TIMESTAMP", "5" -> "CONSUME_FROM_TIMESTAMP";
            default -> "CONSUME_FROM_LAST_OFFSET";
        };
    }

    public @Nullable Subscription subscription(String topic) {
        return subscriptions.get(topic);
    }

    /** Whether it is a push consumer, which commits as it goes. */
    public boolean isPushed() {
        return pushed;
    }

    public boolean startsFromTime() {
        return startsFrom.equals("CONSUME_FROM_TIMESTAMP");
    }

    public boolean startsFromLast() {
        return startsFrom.equals("CONSUME_FROM_LAST_OFFSET");
    }

    long heldBytes() {
        return heldBytes;
    }

    /** Returns how the group consumes, as far as this member tells. */
    public ObjectNode describeGroup() {
        ObjectNode table = Json.object();
        subscriptions.forEach((topic, subscription) -> table.set(topic, subscription.describe(topic)));
        return Json.object("subscriptionTable", table)
                .put("consumeType", pushed ? "CONSUME_PASSIVELY" : "CONSUME_ACTIVELY")
                .put("messageModel", broadcast ? "BROADCASTING" : "CLUSTERING")
                .put("consumeFromWhere", startsFrom);
    }

    @Override
    public String clientId() {
        return clientId;
    }

    @Override
    public String address() {
        return caller.connection.peer();
    }

    @Override
    public Map<String, String> expressions() {
        return expressions;
    }

    @Override
    public boolean sharesWork() {
        return !broadcast;
    }

    /** One notice serves for all the changes of a turn. A client that reads nothing rebalances by its own timer. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void membersChanged() {
        if (!noticeDue && GroupAttributes.notifiesMembers(caller.session, group)) {
            noticeDue = true;
            caller.connection.schedule(Duration.ZERO, () -> {
                noticeDue = false;
                if (!caller.connection.outbox().isOverfull()) {
                    caller.connection.output.send(
                            Frame.oneWay(CONSUMER_IDS_CHANGED).with("consumerGroup", group), List.of());
                }
            });
        }
    }

    private static String choice(JsonNode data, String field) {
        return data.path(field).asText("");
    }
}
