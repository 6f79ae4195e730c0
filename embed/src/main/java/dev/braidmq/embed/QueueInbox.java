package dev.braidmq.embed;

import static java.util.Objects.requireNonNull;

import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.message.BodyStream;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a queue or a channel under leases. The engine keeps the back-off and the count of attempts, durably. */
final class QueueInbox extends Inbox {
    private static final Logger LOG = LoggerFactory.getLogger(QueueInbox.class);

    /** A channel reuses the tag of a message that timed out, so the value tells whose lease it is. */
    private final Map<Long, LeasedMessage> byTag = new HashMap<>();

    private @Nullable Leases leases;

    /** The large body that is being read. Nothing is taken meanwhile, which keeps the order. */
    private @Nullable Reading reading;

    private record Reading(LeasedMessage leased, BodyStream stream, ByteBuffer into) {}

    QueueInbox(Bridge bridge, Worker worker) {
        super(bridge, worker);
    }

    @Override
    void subscribe(Session opened) {
        leases = opened.consumers().open(this::timedOut);
        if (address.kind() == Address.Kind.CHANNEL) {
            opened.topics()
                    .subscribe(
                            leases,
                            new Topics.Name(address.name(), false),
                            new Topics.Name(address.channel(), false),
                            0,
                            new Taker())
                    .setWindow(Leases.MAX_HELD);
        } else {
            opened.queues().open(address.name());
            opened.queues()
                    .subscribe(leases, address.name(), new ConsumeOptions(0, false, false, Map.of()), new Taker());
        }
    }

    @Override
    void acknowledge(LeasedMessage leased) {
        if (stillHolds(leased)) {
            requireNonNull(leases).settle(leased.tag(), false, Verdict.ACKNOWLEDGE);
        }
    }

    @Override
    void retry(LeasedMessage leased, long delayMillis) {
        if (stillHolds(leased)) {
            requireNonNull(leases).defer(leased.tag(), delayMillis);
        }
    }

    @Override
    void giveUp(LeasedMessage leased) {
        if (stillHolds(leased)) {
            requireNonNull(leases).giveUp(leased.tag());
        }
    }

    @Override
    void resume() {
        requireNonNull(leases).resume();
    }

    /** Closing the session returns the leases. */
    @Override
    void release() {
        byTag.clear();
        if (reading != null) {
            reading.stream.close();
            reading = null;
        }
    }

    /** Forgets a message, and returns whether its lease is there. Emptying a channel ends leases unasked. */
    private boolean stillHolds(LeasedMessage leased) {
        return byTag.remove(leased.tag(), leased) && requireNonNull(leases).holds(leased.tag());
    }

    private void timedOut(long tag, long timeoutMillis) {
        LOG.warn(
                "A handler has held a message of {} for {} ms, so it goes back; see consumer-timeout",
                address,
                timeoutMillis);
        byTag.remove(tag);
        requireNonNull(leases).settle(tag, false, Verdict.REQUEUE);
    }

    /** Copies a part of the large body, and then lets other work in. */
    private void readOn() {
        Reading body = reading;
        try {
            if (body != null && body.stream.hasNext()) {
                ByteBuffer part = body.stream.next(Integer.MAX_VALUE);
                if (part != null) {
                    body.into.put(part);
                    bridge.execute(this::readOn);
                }
            } else if (body != null) {
                body.stream.close();
                reading = null;
                handOver(body.leased);
                resume();
            }
        } catch (IOException e) {
            end(String.valueOf(e.getMessage()));
        }
    }

    private final class Taker implements Consumer {
        @Override
        public boolean hasRoom() {
            return reading == null && QueueInbox.this.hasRoom();
        }

        @Override
        public String tag() {
            return Bridge.PROTOCOL;
        }

        @Override
        public void deliver(Delivery delivery, long tag) {
            LeasedMessage leased = new LeasedMessage(Envelopes.dataOf(delivery), tag);
            byTag.put(tag, leased);
            hold(leased);
            ByteBuffer into = ByteBuffer.wrap(leased.data().body);
            ByteBuffer body = delivery.message().body();
            if (body != null) {
                into.put(body.duplicate());
                handOver(leased);
            } else {
                reading =
                        new Reading(leased, bridge.engine.openBody(delivery.message(), QueueInbox.this::readOn), into);
                bridge.execute(QueueInbox.this::readOn);
            }
        }

        @Override
        public void ended() {
            end("it was deleted");
        }

        @Override
        public void refused(Refusal refusal) {
            end(refusal.text());
        }

        @Override
        public void failed(String reason) {
            end(reason);
        }
    }
}
