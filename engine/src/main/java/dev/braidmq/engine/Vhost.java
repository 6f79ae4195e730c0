package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A namespace of exchanges, queues and topics, with its own policies and permissions. Durable state, but for replies and traffic. */
final class Vhost {
    static final String DEFAULT = "/";

    final String name;
    final Map<String, Exchange> exchanges = new LinkedHashMap<>();
    final Map<String, Queue> queues = new LinkedHashMap<>();
    final Map<String, Topic> topics = new LinkedHashMap<>();

    /** Those that no client can name: the undeliverable store, and deleted queues that owe dead letters. */
    final Set<Queue> unnamedQueues = new LinkedHashSet<>();

    @Nullable
    UndeliverableStore undeliverable;

    final Map<String, Group> groups = new TreeMap<>();
    final Map<Long, Link> links = new LinkedHashMap<>();
    final Map<String, Policy> policies = new TreeMap<>();

    VhostSettings settings = VhostSettings.NONE;

    /** By user name. */
    final Map<String, Permission> permissions = new TreeMap<>();

    final Map<String, ReplyAddress> replyAddresses = new HashMap<>();

    /** Who can be asked about prepared messages, by their owner's hash. Volatile too. */
    final Map<Long, List<PreparedMessages.Registration>> checkers = new HashMap<>();

    final Map<String, Traffic> protocolTraffic = new HashMap<>();
    final Traffic defaultExchangeTraffic = new Traffic();
    final Drops drops = new Drops();

    /** Grows whenever an exchange may have got an alternate, which can close a cycle through a link. Volatile. */
    long alternatesVersion;

    /** The arguments without effect that the log has named. Volatile. */
    final Set<String> loggedArguments = new HashSet<>();

    Vhost(String name) {
        this.name = name;
    }

    /** Returns what AMQP means by a queue's name: that queue, or else a topic whose name no queue has had. */
    @Nullable
    Mailbox mailbox(String mailboxName) {
        Queue queue = queues.get(mailboxName);
        if (queue != null) {
            return queue;
        }
        Topic topic = topics.get(mailboxName);
        return topic == null || topic.role == StreamRole.HIDDEN ? null : topic;
    }

    /** Returns the exchange, queue or topic at an address. */
    @Nullable
    Destination find(Address address) {
        return switch (address.kind()) {
            case EXCHANGE -> exchanges.get(address.name());
            case QUEUE -> queues.get(address.name());
            case TOPIC -> topics.get(address.name());
            default -> null;
        };
    }

    /** Says that there is no such queue, and if so that there is a topic. */
    Refusal noQueue(String queueName) {
        return new Refusal(
                Refusal.Kind.NOT_FOUND,
                "no " + describeQueue(queueName)
                        + (topics.containsKey(queueName) ? ", but a topic has that name" : ""));
    }

    List<Mailbox> mailboxes() {
        List<Mailbox> all = new ArrayList<>(queues.values());
        all.addAll(topics.values());
        topics.values().forEach(topic -> all.addAll(topic.channels.values()));
        all.addAll(unnamedQueues);
        return all;
    }

    List<Destination> destinations() {
        List<Destination> all = new ArrayList<>(exchanges.values());
        all.addAll(mailboxes());
        return all;
    }

    /** Returns whatever of the same kind has a destination's name. */
    @Nullable
    Destination namesakeOf(Destination destination) {
        if (destination instanceof Channel channel) {
            return channel.topic.channels.get(channel.name);
        }
        Map<String, ? extends Destination> named =
                destination instanceof Exchange ? exchanges : destination instanceof Queue ? queues : topics;
        return named.get(destination.name);
    }

    void add(Destination destination) {
        if (destination instanceof Exchange exchange) {
            exchanges.put(exchange.name, exchange);
        } else if (destination instanceof Queue queue) {
            queues.put(queue.name, queue);
        } else if (destination instanceof Topic topic) {
            topics.put(topic.name, topic);
        }
        Topic namesake = topics.get(destination.name);
        if (namesake != null && queues.containsKey(destination.name)) {
            namesake.role = StreamRole.HIDDEN;
        }
        applyPolicyTo(destination);
    }

    void remove(Destination destination) {
        exchanges.remove(destination.name, destination);
        queues.remove(destination.name, destination);
        topics.remove(destination.name, destination);
        if (destination instanceof Queue queue) {
            unnamedQueues.remove(queue);
        }
    }

    void applyPolicies() {
        destinations().forEach(this::applyPolicyTo);
    }

    String describeQueue(String queueName) {
        return "queue '" + queueName + "' in vhost '" + name + "'";
    }

    String describeTopic(String topicName) {
        return "topic '" + topicName + "' in vhost '" + name + "'";
    }

    String describeExchange(String exchangeName) {
        return "exchange '" + exchangeName + "' in vhost '" + name + "'";
    }

    private void applyPolicyTo(Destination destination) {
        Policy best = Policy.inForce(policies.values(), destination);
        destination.policy = best;
        destination.applyPolicy(best);
        if (destination instanceof Exchange exchange && exchange.alternate != null) {
            alternatesVersion++;
        }
    }
}
