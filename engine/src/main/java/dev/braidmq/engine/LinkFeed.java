package dev.braidmq.engine;

import dev.braidmq.engine.keyspace.Bytes;
import dev.braidmq.engine.keyspace.Datum;
import dev.braidmq.engine.keyspace.KeyType;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.NotLoaded;
import dev.braidmq.engine.keyspace.Side;
import dev.braidmq.engine.keyspace.Waiter;
import dev.braidmq.store.Pressure;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The volatile side of a link: it consumes from the inlet as a client would. A message leaves the inlet in the batch in
 * which it arrives, so it is carried exactly once, and the next waits until it has.
 */
final class LinkFeed extends Chore implements Consumer, Session.Listener {
    private final Core core;
    private final Link link;
    private final Address source;
    private final Session session;
    private final Leases leases;
    private final Keys keys;
    private final Hop hop;
    private final Backoff backoff = new Backoff();
    private final BodyVerifier verifier;
    private final Traffic traffic = new Traffic();

    private @Nullable Subscription subscription;
    private @Nullable Waiter waiter;
    private @Nullable String problem;
    private boolean closed;

    @SuppressWarnings("this-escape") // The session only keeps the reference.
    LinkFeed(Core core, Link link) {
        this.core = core;
        this.link = link;
        this.source = link.spec.source();
        this.session = Session.open(core, Principal.BROKER, link.vhost.name, this);
        this.leases = session.openLeases((tag, timeoutMillis) -> {});
        this.keys = session.keys();
        this.verifier = new BodyVerifier(core, () -> core.agenda.wake(this));
        this.hop = new Hop(core, link, keys);
    }

    /** Has a vhost's links look at their ends. Whatever makes an exchange or topic calls it, so they miss nothing. */
    static void reviewAll(Core core, Vhost vhost) {
        for (Link link : vhost.links.values()) {
            link.feed(core).openInlet();
            core.agenda.wake(link.feed(core));
        }
    }

    LinkStatus status() {
        Queue inlet = link.inlet();
        long waiting = inlet != null ? inlet.messageCount() : 0;
        if (source.kind() == Address.Kind.LIST) {
            waiting = core.state.keyspace.listLength(link.vhost.name, source.database(), Bytes.of(source.name()));
        }
        return new LinkStatus(
                link.id,
                link.vhost.name,
                link.spec,
                waiting,
                Traffic.flowOf(traffic, core.nowMillis),
                hop.unroutedCount,
                problem);
    }

    /** Returns the inlet, first making or binding it if it is the link's own and the source is there. */
    @Nullable
    Queue openInlet() {
        Queue inlet = link.inlet();
        Exchange exchange = source.kind() == Address.Kind.EXCHANGE ? link.vhost.exchanges.get(source.name()) : null;
        Topic topic = source.kind() == Address.Kind.TOPIC ? link.vhost.topics.get(source.name()) : null;
        if (exchange != null && exchange.matcher.problemWith(link.spec.key(), Map.of()) == null) {
            inlet = inlet != null ? inlet : Links.declare(core, link.vhost, Link.QUEUE_PREFIX + link.id);
            Binding binding = new Binding(exchange, inlet, link.spec.key(), Map.of());
            if (!exchange.bindings.contains(binding)) {
                core.record(new TopologyChanges.Bound(binding));
            }
        } else if (topic != null && inlet == null) {
            List<Long> ends =
                    topic.sequences().stream().map(Sequence::endOffset).toList();
            core.record(new TopicChanges.ChannelMade(
                    core.state.nextId(), topic, Link.CHANNEL_PREFIX + link.id, false, ends, 0));
            inlet = link.inlet();
        }
        return inlet;
    }

    void close() {
        closed = true;
        core.agenda.cancelAlarm(this);
        if (waiter != null) {
            waiter.cancel();
        }
        session.close();
    }

    @Override
    void run() {
        if (closed || !core.beginStep(this, true)) {
            return;
        }
        problem = null;
        try {
            if (source.kind() == Address.Kind.LIST) {
                drainList();
            } else {
                consume();
            }
        } catch (Refusal refusal) {
            stall(refusal.text());
        } catch (KeyspaceException e) {
            stall(e.text());
        }
        core.agenda.wakeAt(this, core.nowMillis + Backoff.MAX_MILLIS);
    }

    @Override
    public String tag() {
        return Link.CHANNEL_PREFIX + link.id;
    }

    @Override
    public boolean hasRoom() {
        boolean hasRoom = core.store.pressure() == Pressure.NONE;
        if (!hasRoom) {
            core.agenda.block(this);
        }
        return hasRoom;
    }

    @Override
    public boolean takesCompressed() {
        return link.spec.destination().kind() == Address.Kind.TOPIC;
    }

    @Override
    public boolean accepts(Message message) {
        String obstacle = hop.prepare(message);
        if (obstacle != null) {
            stall(obstacle);
        }
        return obstacle == null;
    }

    @Override
    public void deliver(Delivery delivery, long tag) {
        carry(delivery.message());
        keys.end();
    }

    @Override
    public void ended() {
        core.agenda.wake(this);
    }

    @Override
    public void refused(Refusal refusal) {
        stall(refusal.text());
    }

    @Override
    public void failed(String reason) {
        problem = reason;
        core.agenda.cancelAlarm(this);
        core.agenda.wakeAt(this, core.nowMillis + RETRY_MILLIS);
    }

    @Override
    public void terminated(String reason) {
        close();
    }

    private void consume() {
        Queue inlet = openInlet();
        if (inlet == null || inlet.owner != null) {
            problem = source + (inlet == null ? " is missing" : " belongs to one connection");
        } else if (subscription == null || !subscription.active) {
            subscription = leases.add(
                    new Subscription(leases, inlet, this, new ConsumeOptions(0, true, false, Map.of()), false));
        } else {
            leases.resume();
        }
    }

    private void drainList() {
        Bytes key = Bytes.of(source.name());
        if (waiter == null) {
            keys.select(source.database());
            waiter = keys.await(List.of(key), KeyType.LIST, ready -> core.agenda.wake(this));
        }
        for (int steps = 0; steps < SLICE; steps++) {
            if (closed || !core.beginStep(this, true) || !keys.run(true, () -> moveOldest(key))) {
                return;
            }
        }
        core.agenda.postpone(this);
    }

    private boolean moveOldest(Bytes key) {
        try {
            keys.select(source.database());
            long size = keys.lists().size(key);
            boolean fromLeft = link.spec.oldEnd() == Side.LEFT;
            Datum item = keys.lists().find(key, fromLeft ? 0 : size - 1);
            Message message = item == null ? null : Message.of(item);
            if (message == null || !isSound(message) || !accepts(message)) {
                return false;
            }
            carry(message);
            keys.select(source.database());
            keys.lists().trim(key, fromLeft ? 1 : 0, fromLeft ? size : size - 1);
            return true;
        } catch (NotLoaded cold) {
            cold.load(() -> core.agenda.wake(this));
            return false;
        }
    }

    /** Whether a large item has been read through without damage. If not, the link runs again when it may be. */
    private boolean isSound(Message item) {
        try {
            return item.bodyBytes() <= core.options.partBytes() || verifier.verify(item);
        } catch (IOException e) {
            stall(String.valueOf(e.getMessage()));
            return false;
        }
    }

    private void carry(Message message) {
        hop.make(message);
        traffic.count(Traffic.Event.DELIVERED, 1, core.nowMillis);
        backoff.reset();
    }

    private void stall(String reason) {
        problem = reason;
        core.agenda.wakeAt(this, core.nowMillis + backoff.nextMillis());
    }
}
