package dev.braidmq.rocketmq.grpc.service;

import apache.rocketmq.v2.SubscriptionEntry;
import dev.braidmq.engine.group.GroupMember;
import dev.braidmq.rocketmq.grpc.call.Call;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A producer or a consumer, as its settings describe it. What it holds is counted until its stream ends. */
final class Client implements GroupMember {
    static final int OWN_BYTES = 1024;

    /** About what remembering a name takes, besides its characters. */
    private static final int NAME_BYTES = 256;

    final Call stream;

    /** Stops the reading of a large message that it is to be asked about. */
    @Nullable
    Runnable reading;

    private final Set<String> topics = new HashSet<>();
    private @Nullable String group;
    private Map<String, String> expressions = Map.of();
    private long expressionBytes;

    Client(Call stream) {
        this.stream = stream;
    }

    /** Returns the topics that it sends to. */
    Set<String> topics() {
        return topics;
    }

    /** Returns whether that topic is new. */
    boolean addTopic(String topic) {
        if (!topics.contains(topic)) {
            stream.hold(NAME_BYTES + topic.length());
        }
        return topics.add(topic);
    }

    void stopReading() {
        if (reading != null) {
            reading.run();
            reading = null;
        }
    }

    /** Joins a group, or fails. */
    void subscribe(apache.rocketmq.v2.Subscription subscription) {
        String name = Names.group(subscription.getGroup());
        Map<String, String> updated = new TreeMap<>();
        long bytes = 0;
        for (SubscriptionEntry entry : subscription.getSubscriptionsList()) {
            String topic = Names.topic(entry.getTopic());
            String expression = Receives.subscriptionOf(entry.getExpression()).normalized();
            updated.put(topic, expression);
            bytes += NAME_BYTES + topic.length() + expression.length();
        }
        stream.hold(bytes - expressionBytes);
        expressionBytes = bytes;
        expressions = Collections.unmodifiableMap(updated);
        if (!name.equals(group)) {
            stream.session().groups().leave(this);
        }
        group = name;
        renew();
    }

    /** Stays in its group, which forgets a member that it does not hear from. */
    void renew() {
        if (group != null) {
            stream.session().groups().join(group, this);
        }
    }

    @Override
    public String clientId() {
        return stream.clientId();
    }

    @Override
    public String address() {
        return stream.connection().peer();
    }

    @Override
    public Map<String, String> expressions() {
        return expressions;
    }

    @Override
    public boolean sharesWork() {
        return true;
    }

    /** It takes messages from every partition, whoever else does. */
    @Override
    public void membersChanged() {}
}
