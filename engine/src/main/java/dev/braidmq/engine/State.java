package dev.braidmq.engine;

import dev.braidmq.engine.access.User;
import dev.braidmq.engine.keyspace.Keyspace;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All durable state. Only a {@link Change} alters it, by the same code when live and in recovery. */
final class State {
    final Index index;
    final Timers timers;
    final Keyspace keyspace = new Keyspace();
    final Map<String, Vhost> vhosts = new TreeMap<>();
    final Map<String, User> users = new TreeMap<>();
    final Locators locators = new Locators();
    final OrphanedDelays orphanedDelays = new OrphanedDelays();

    /** What users sign requests with, by name. They are kept apart so that no account of a user can show one. */
    final Map<String, String> secrets = new TreeMap<>();

    /** The older format that the state came from, until its upgrade has been recorded, and otherwise 0. */
    int upgradeFromFormat;

    private final Map<Long, Destination> destinations = new HashMap<>();
    private final Map<Long, Channel> channelsByTimerId = new HashMap<>();
    private long lastId;

    State(Index index) {
        this.index = index;
        this.timers = new Timers(index);
    }

    /** Applies a stored record of the current format. */
    void apply(int type, FieldReader fields) {
        try {
            ChangeType.of(type).read(fields, this).applyTo(this);
        } catch (Refusal invalid) {
            throw new IllegalArgumentException(invalid.text(), invalid);
        }
    }

    long nextId() {
        return lastId + 1;
    }

    void useId(long id) {
        lastId = Math.max(lastId, id);
    }

    Vhost vhost(String name) {
        Vhost vhost = vhosts.get(name);
        if (vhost == null) {
            throw new IllegalArgumentException("there is no vhost '" + name + "'");
        }
        return vhost;
    }

    @Nullable
    Destination find(long id) {
        return destinations.get(id);
    }

    /** Returns where the timers that name an id lead, if anywhere. */
    @Nullable
    Destination timerTarget(long id) {
        Destination target = destinations.get(id);
        if (target == null || target instanceof Channel) {
            Channel channel = channelsByTimerId.get(id);
            return channel != null ? channel : orphanedDelays.find(id);
        }
        return target instanceof DeletedQueue ? null : target;
    }

    void setTimerId(Channel channel, long id) {
        useId(id);
        channelsByTimerId.remove(channel.timerId);
        channel.timerId = id;
        channelsByTimerId.put(id, channel);
    }

    <D extends Destination> D require(long id, Class<D> kind) {
        Destination destination = destinations.get(id);
        if (!kind.isInstance(destination)) {
            throw new IllegalArgumentException("no queue, topic or exchange of the right kind has the id " + id);
        }
        return kind.cast(destination);
    }

    /** Adds a destination. Its name is taken only when salvaging a log that has lost the deletion in between. */
    void add(Destination destination) {
        Destination former = destination.vhost.namesakeOf(destination);
        if (former != null) {
            delete(former);
        }
        useId(destination.id);
        destinations.put(destination.id, destination);
        if (destination instanceof Channel channel) {
            channel.topic.addChannel(channel);
            setTimerId(channel, channel.id);
        } else {
            destination.vhost.add(destination);
        }
    }

    /** Adds a queue that no client can name. */
    void addUnnamed(Queue queue) {
        useId(queue.id);
        destinations.put(queue.id, queue);
        queue.vhost.unnamedQueues.add(queue);
    }

    /** Deletes all messages, keys and destinations of a vhost. */
    void empty(Vhost vhost) {
        vhost.destinations().forEach(this::delete);
        orphanedDelays.drop(vhost);
        keyspace.drop(vhost.name);
    }

    /** Removes a binding, and with it an auto-delete exchange that has no other. */
    void unbind(Binding binding) {
        Exchange source = binding.source();
        source.unbind(binding);
        if (source.goesForLackOfBindings()) {
            delete(source);
        }
    }

    /** Deletes a destination with its bindings and channels, and every auto-delete exchange that this leaves without any. */
    void delete(Destination first) {
        delete(first, List.of());
    }

    /** Does the same, but leaves some of its sequences for another to take over. */
    void delete(Destination first, List<Sequence> spared) {
        ArrayDeque<Destination> doomed = new ArrayDeque<>(List.of(first));
        while (!doomed.isEmpty()) {
            Destination destination = doomed.remove();
            if (destination.deleted) {
                continue;
            }
            destination.deleted = true;
            destinations.remove(destination.id);
            destination.vhost.remove(destination);
            if (destination instanceof Exchange exchange) {
                List.copyOf(exchange.bindings).forEach(exchange::unbind);
                orphanedDelays.adopt(exchange);
            } else if (destination instanceof Mailbox mailbox) {
                mailbox.allSequences().stream()
                        .filter(sequence -> !spared.contains(sequence))
                        .forEach(index::delete);
            }
            if (destination instanceof Topic topic) {
                doomed.addAll(topic.channels.values());
                topic.forget(locators);
            } else if (destination instanceof Channel channel) {
                channel.topic.removeChannel(channel);
                channelsByTimerId.remove(channel.timerId);
            }
            for (Binding binding : destination.incoming()) {
                Exchange source = binding.source();
                source.unbind(binding);
                if (source.goesForLackOfBindings()) {
                    doomed.add(source);
                }
            }
        }
    }
}
