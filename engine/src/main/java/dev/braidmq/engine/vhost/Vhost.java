package dev.braidmq.engine.vhost;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A namespace of exchanges, queues and topics. */
@Durable
public final class Vhost {
    public static final String DEFAULT = "/";

    private final String name;
    private final Map<String, Destination> exchanges = new LinkedHashMap<>();
    private final Map<String, Destination> queues = new LinkedHashMap<>();
    private final Map<String, Destination> topics = new LinkedHashMap<>();

    /** Those without a name here: channels, the undeliverable store, and deleted queues that owe dead letters. */
    private final Set<Destination> unnamed = new LinkedHashSet<>();

    private VhostSettings settings = VhostSettings.NONE;
    private boolean deleted;

    public Vhost(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    public VhostSettings settings() {
        return settings;
    }

    public boolean isDeleted() {
        return deleted;
    }
    /** Returns the exchange, queue or topic of a name. */
    public @Nullable Destination find(Address.Kind kind, String destinationName) {
        return named(kind).get(destinationName);
    }

    public @Nullable Destination find(Address address) {
        return find(address.kind(), address.name());
    }

    public boolean hasExchange(String exchangeName) {
        return exchanges.containsKey(exchangeName);
    }

    public boolean hasQueue(String queueName) {
        return queues.containsKey(queueName);
    }

    public boolean hasTopic(String topicName) {
        return topics.containsKey(topicName);
    }
    /** Returns the exchanges, queues or topics, oldest first. */
    public <D extends Destination> List<D> all(Address.Kind kind, Class<D> type) {
        return named(kind).values().stream().map(type::cast).toList();
    }
    /** Returns all its destinations of a type, with or without a name. */
    public <D extends Destination> List<D> all(Class<D> type) {
        return Stream.of(exchanges.values(), queues.values(), topics.values(), unnamed)
                .flatMap(Collection::stream)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    public int count(Address.Kind kind) {
        return named(kind).size();
    }

    /** Says that there is no such queue, and if so that there is a topic. */
    public Refusal noQueue(String queueName) {
        return new Refusal(
                Refusal.Kind.NOT_FOUND,
                "no " + describeQueue(queueName)
                        + (topics.containsKey(queueName) ? ", but a topic has that name" : ""));
    }

    public String describeQueue(String queueName) {
        return "queue '" + queueName + "' in vhost '" + name + "'";
    }

    public String describeTopic(String topicName) {
        return "topic '" + topicName + "' in vhost '" + name + "'";
    }

    public String describeExchange(String exchangeName) {
        return "exchange '" + exchangeName + "' in vhost '" + name + "'";
    }

    @Applies
    void add(Destination destination) {
        if (destination.isNamed()) {
            named(destination.kind()).put(destination.name(), destination);
        } else {
            unnamed.add(destination);
        }
    }

    @Applies
    void remove(Destination destination) {
        if (destination.isNamed()) {
            named(destination.kind()).remove(destination.name(), destination);
        } else {
            unnamed.remove(destination);
        }
    }

    @Applies
    void setSettings(VhostSettings value) {
        settings = value;
    }

    @Applies
    void markDeleted() {
        deleted = true;
    }

    private Map<String, Destination> named(Address.Kind kind) {
        return switch (kind) {
            case EXCHANGE -> exchanges;
            case QUEUE -> queues;
            case TOPIC -> topics;
            default -> Map.of();
        };
    }
}
