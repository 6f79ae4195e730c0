package dev.braidmq.engine;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something in a vhost that a binding can lead to. Records name it by its id, which is never used again. */
abstract sealed class Destination permits Exchange, Mailbox {
    final long id;
    final Vhost vhost;
    final String name;

    /** Set when it is deleted, for whoever still holds it. */
    boolean deleted;

    /** How many messages wait on timers that lead here. */
    long delayedCount;

    /** The router's mark, so that one message reaches it once. */
    long visit;

    /** The policy that is in force on it. */
    @Nullable
    Policy policy;

    /** Made when its first message passes. */
    @Nullable
    Traffic traffic;

    private @Nullable Set<Binding> incoming;

    Destination(long id, Vhost vhost, String name) {
        this.id = id;
        this.vhost = vhost;
        this.name = name;
    }

    /** Returns it as error messages name it. */
    abstract String describe();

    Address address() {
        Address.Kind kind = this instanceof Exchange
                ? Address.Kind.EXCHANGE
                : this instanceof Topic ? Address.Kind.TOPIC : Address.Kind.QUEUE;
        return Address.of(kind, name);
    }

    abstract boolean survivesRestart();

    abstract void applyPolicy(@Nullable Policy policy);

    void count(Traffic.Event event, long messages, long nowMillis) {
        if (traffic == null) {
            traffic = new Traffic();
        }
        traffic.count(event, messages, nowMillis);
    }

    List<Binding> incoming() {
        return incoming == null ? List.of() : List.copyOf(incoming);
    }

    void addIncoming(Binding binding) {
        if (incoming == null) {
            incoming = new LinkedHashSet<>(2);
        }
        incoming.add(binding);
    }

    void removeIncoming(Binding binding) {
        if (incoming != null) {
            incoming.remove(binding);
        }
    }
}
