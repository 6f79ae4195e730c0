package dev.braidmq.engine.vhost;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.store.index.KeyedSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A namespace of exchanges, queues and topics. */
@Durable
public final class Vhost {
    public static final String DEFAULT = "/";

    /** Itself, its counters, and its entry in each feature's table. */
    private static final int OWN_BYTES = 2048;

    private final String name;
    private final MemoryLedger ledger;
    private final KeyedSet<String, Destination> exchanges = new KeyedSet<>(Destination::name);
    private final KeyedSet<String, Destination> queues = new KeyedSet<>(Destination::name);
    private final KeyedSet<String, Destination> topics = new KeyedSet<>(Destination::name);

    /** Those without a name here: channels, the undeliverable store, and deleted queues that owe dead letters. */
    private final Set<Destination> unnamed = new LinkedHashSet<>();

    private VhostSettings settings = VhostSettings.NONE;
    private boolean deleted;

    public Vhost(String name, MemoryLedger ledger) {
        this.name = name;
        this.ledger = ledger;
    }

    /** Returns the memory that a vhost takes, without what is in it. */
    public static long priceOf(String name, VhostSettings settings) {
        return OWN_BYTES + Sizes.of(name) + Sizes.of(settings.description()) + Sizes.ofTexts(settings.tags());
    }

    public long memoryBytes() {
        return priceOf(name, settings);
    }

    public MemoryLedger ledger() {
        return ledger;
    }

    public String name() {
        return name;
    }

    public VhostSettings settings() {
        return settings;
    }

    /** Whether it is gone for clients, though it may still be emptying. */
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
        return exchanges.get(exchangeName) != null;
    }

    public boolean hasQueue(String queueName) {
        return queues.get(queueName) != null;
    }

    public boolean hasTopic(String topicName) {
        return topics.get(topicName) != null;
    }
    /** Returns the exchanges, queues or topics, oldest first. */
    public <D extends Destination> List<D> all(Address.Kind kind, Class<D> type) {
        return allOf(named(kind), type);
    }
    /** Returns all its destinations of a type, with or without a name. */
    public <D extends Destination> List<D> all(Class<D> type) {
        List<D> all = new ArrayList<>();
        for (KeyedSet<String, Destination> kind : List.of(exchanges, queues, topics)) {
            all.addAll(allOf(kind, type));
        }
        unnamed.stream().filter(type::isInstance).map(type::cast).forEach(all::add);
        return all;
    }

    public int count(Address.Kind kind) {
        return named(kind).size();
    }

    /** Returns how many queues and topics count towards its max-queues. */
    public int queueCount() {
        return queues.size() + topics.size();
    }

    public boolean isBelowQueueLimit() {
        return queueCount() < settings.limits().of(Limit.MAX_QUEUES);
    }

    /** Refuses a client's new queue or topic, if the vhost has all that it may. */
    public void requireBelowQueueLimit(Address.Kind kind, String newName) {
        requireWithinQueueLimit(List.of(Address.of(kind, newName)));
    }

    /** Does the same for several that are made together. */
    public void requireWithinQueueLimit(List<Address> added) {
        long limit = settings.limits().of(Limit.MAX_QUEUES);
        if (!added.isEmpty() && queueCount() + added.size() > limit) {
            Address last = added.get(added.size() - 1);
            throw new Refusal(
                    Refusal.Kind.LIMIT_REACHED,
                    "cannot declare " + last.kind().label() + " '" + last.name() + "': queue limit in vhost '" + name
                            + "' (" + limit + ") is reached");
        }
    }

    /** Says that there is no such queue, and if so that there is a topic. */
    public Refusal noQueue(String queueName) {
        return new Refusal(
                Refusal.Kind.NOT_FOUND,
                "no " + describeQueue(queueName) + (hasTopic(queueName) ? ", but a topic has that name" : ""));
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
            named(destination.kind()).add(destination);
        } else {
            unnamed.add(destination);
        }
    }

    @Applies
    void remove(Destination destination) {
        if (destination.isNamed()) {
            named(destination.kind()).removeKey(destination.name());
        } else {
            unnamed.remove(destination);
        }
    }

    @Applies
    void setSettings(VhostSettings value) {
        ledger.add(MemoryLedger.Kind.VHOSTS, priceOf(name, value) - memoryBytes());
        settings = value;
    }

    @Applies
    void markDeleted() {
        deleted = true;
    }

    private KeyedSet<String, Destination> named(Address.Kind kind) {
        return switch (kind) {
            case EXCHANGE -> exchanges;
            case QUEUE -> queues;
            case TOPIC -> topics;
            default -> new KeyedSet<>(Destination::name);
        };
    }

    /** Those of one kind are of one class, so the first speaks for all, and the rest are copied unseen. */
    @SuppressWarnings("unchecked")
    private static <D> List<D> allOf(KeyedSet<String, Destination> kind, Class<D> type) {
        return kind.isEmpty() || !type.isInstance(kind.iterator().next())
                ? List.of()
                : (List<D>) Arrays.asList(kind.toArray());
    }
}
