package dev.braidmq.engine.link;

import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.NotLoaded;
import dev.braidmq.engine.keyspace.Waiter;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.ListItems;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.engine.message.BodyVerifier;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Backoff;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.Pressure;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The volatile side of a link: it consumes from the inlet as a client would. A message leaves the inlet in the batch in
 * which it arrives, so it is carried exactly once, and the next waits until it has.
 */
final class LinkRunner extends Task implements Consumer {
    private final LinkRunners.Services services;
    private final Address source;
    private final Leases leases;
    private final Keys keys;
    private final Backoff backoff = new Backoff();
    private final BodyVerifier verifier;
    private final Traffic traffic = new Traffic();

    private Link link;
    private LinkSender sender;
    private @Nullable Subscription subscription;
    private @Nullable Waiter waiter;
    private @Nullable String problem;
    private boolean closed;

    LinkRunner(LinkRunners.Services services, Link link) {
        super(services.scheduler());
        this.services = services;
        this.link = link;
        this.source = link.spec().source();
        Rights rights = Rights.ofBroker(services.users(), link.vhost());
        this.leases = services.consumers().apply(rights).open((tag, timeoutMillis) -> {});
        this.keys = services.keyspace().open(rights);
        this.verifier = services.sending().blobs().bodyVerifier(this::wake);
        this.sender = new LinkSender(services.sending(), link, keys, this::wake);
    }

    Link link() {
        return link;
    }

    /** Looks at its ends again. A link that has been given a format keeps its subscription, or its source might auto-delete. */
    void review(Link current) {
        if (!current.equals(link)) {
            link = current;
            sender = new LinkSender(services.sending(), current, keys, this::wake);
        }
        wake();
    }

    LinkStatus status() {
        Queue inlet = link.inlet();
        long waiting = inlet != null ? inlet.messageCount() : 0;
        if (source.kind() == Address.Kind.LIST) {
            waiting = services.keyspace().listLength(link.vhost(), source);
        }
        return new LinkStatus(
                link.id(),
                link.vhost().name(),
                link.spec(),
                waiting,
                Traffic.flowOf(traffic, uptimeMillis()),
                sender.unroutedCount,
                problem != null ? problem : link.spec().problemWithBodies());
    }

    void close() {
        closed = true;
        cancelAlarm();
        if (waiter != null) {
            waiter.cancel();
        }
        leases.close();
    }

    @Override
    protected void run() {
        if (closed || !beginPublishStep()) {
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
        wakeAfter(Backoff.MAX_MILLIS);
    }

    @Override
    public String tag() {
        return Names.LINK_CHANNEL_PREFIX + link.id();
    }

    @Override
    public boolean hasRoom() {
        boolean hasRoom = services.sending().store().pressure() == Pressure.NONE;
        if (!hasRoom) {
            wakeOnProgress();
        }
        return hasRoom;
    }

    @Override
    public boolean takesCompressed() {
        return link.spec().destination().kind() == Address.Kind.TOPIC;
    }

    @Override
    public boolean accepts(Message message) {
        if (link.spec().destination().kind() != Address.Kind.LIST) {
            return prepare(message);
        }
        keys.begin(true);
        boolean accepts = prepare(message);
        keys.stopWaiting();
        if (!accepts) {
            keys.end();
        }
        return accepts;
    }

    @Override
    public void deliver(Delivery delivery, long tag) {
        carry(delivery.message());
        keys.end();
    }

    @Override
    public void ended() {
        wake();
    }

    @Override
    public void refused(Refusal refusal) {
        stall(refusal.text());
    }

    @Override
    public void failed(String reason) {
        problem = reason;
        cancelAlarm();
        wakeAfter(RETRY_MILLIS);
    }

    private void consume() {
        Queue inlet = services.inlets().open(link);
        if (inlet == null || services.inlets().belongsToASession(inlet)) {
            problem = source + (inlet == null ? " is missing" : " belongs to one connection");
        } else if (subscription == null || !subscription.isActive()) {
            subscription = leases.subscribe(
                    services.dispatchers().of(inlet), new ConsumeOptions(0, true, false, Map.of()), this);
        } else {
            leases.resume();
        }
    }

    private void drainList() {
        problem = link.spec().problemWithSource();
        if (problem != null) {
            return;
        }
        Bytes key = Bytes.of(source.name());
        if (waiter == null) {
            keys.select(source.database());
            waiter = keys.watches().await(List.of(key), KeyType.LIST, ready -> wake());
        }
        for (Slice slice = Slice.counted(); !slice.isOver(); slice.spend(Slice.DECISION)) {
            if (closed || !beginPublishStep() || !keys.run(true, () -> moveOldest(key))) {
                return;
            }
        }
        postpone();
    }

    private boolean moveOldest(Bytes key) {
        try {
            keys.select(source.database());
            long size = keys.lists().size(key);
            boolean fromLeft = link.spec().oldEnd() == Side.LEFT;
            Payload item = keys.lists().find(key, fromLeft ? 0 : size - 1);
            Message message = item == null ? null : ListItems.messageOf(item);
            if (message == null || !isSound(message) || !prepare(message)) {
                return false;
            }
            keys.stopWaiting();
            carry(message);
            keys.select(source.database());
            keys.lists().trim(key, fromLeft ? 1 : 0, fromLeft ? size : size - 1);
            keys.events().emitRemoval(KeyEvent.popAt(link.spec().oldEnd()), key);
            return true;
        } catch (NotLoaded cold) {
            cold.load(this::wake);
            return false;
        }
    }

    /** Whether a message can be carried now. If not, the link runs again when it may be. */
    private boolean prepare(Message message) {
        try {
            String obstacle = sender.prepare(message);
            if (obstacle == null) {
                return sender.load(message);
            }
            stall(obstacle);
        } catch (NotLoaded cold) {
            cold.load(this::wake);
        } catch (Refusal refusal) {
            stall(refusal.text());
        } catch (KeyspaceException | IOException e) {
            stall(String.valueOf(e.getMessage()));
        }
        return false;
    }

    /** Whether a large item has been read through without damage. If not, the link runs again when it may be. */
    private boolean isSound(Message item) {
        try {
            return item.bodyBytes() <= services.sending().blobs().partBytes() || verifier.verify(item);
        } catch (IOException e) {
            stall(String.valueOf(e.getMessage()));
            return false;
        }
    }

    private void carry(Message message) {
        sender.make(message);
        traffic.count(Traffic.Event.DELIVERED, 1, uptimeMillis());
        backoff.reset();
    }

    private void stall(String reason) {
        problem = reason;
        wakeAfter(backoff.nextMillis());
    }
}
