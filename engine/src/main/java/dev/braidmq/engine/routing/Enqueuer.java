package dev.braidmq.engine.routing;

import dev.braidmq.engine.dedup.Arrival;
import dev.braidmq.engine.dedup.Deduplicator;
import dev.braidmq.engine.dedup.StoredCopy;
import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.mailbox.Appender;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.undeliverable.UndeliverableNote;
import dev.braidmq.engine.undeliverable.UndeliverableReason;
import dev.braidmq.engine.undeliverable.Undeliverables;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.Entry;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Puts a routed message everywhere that it goes, whether a client, a timer, a link or a queue sent it. Its body is
 * logged once.
 */
public final class Enqueuer implements Delays.Router {

    /**
     * A part of the broker that sends messages through an exchange, and has nobody to give them back to.
     *
     * @param noRoute why one of them is undeliverable if it has no route
     * @param targetFull likewise if a queue turns it away
     */
    public record Sender(
            Vhost vhost,
            Address source,
            String exchange,
            UndeliverableReason noRoute,
            UndeliverableReason targetFull) {}

    /** What became of a message. Those who did not turn it away have their copies. */
    public enum Result {
        /** That includes a repeat within a window, which is not stored. */
        TAKEN,
        /** A full queue or reply address turned it away. */
        FULL,
        /** A queue turned it away that has a message with the same {@code x-deduplication-header}. */
        DUPLICATE
    }

    /** Takes a message that a queue has turned away and is to dead-letter. */
    public interface Overflow {
        void deadLetter(Queue full, Message message);
    }

    private final EngineClock clock;
    private final MessageBlobs blobs;
    private final Router router;
    private final Appender appender;
    private final Deduplicator deduplicator;
    private final Delays delays;
    private final Undeliverables undeliverables;
    private final Statistics statistics;
    private final Overflow overflow;
    private final MovesInReserve reserve;
    /** For the delayed exchanges that have fired in the disk's reserve. Each goes with its exchange. */
    private final Map<Destination, MovesInReserve.Gate> delayGates = new WeakHashMap<>();

    private boolean turningAway;

    public Enqueuer(
            EngineClock clock,
            MessageBlobs blobs,
            Router router,
            Appender appender,
            Deduplicator deduplicator,
            Delays delays,
            Undeliverables undeliverables,
            Statistics statistics,
            Overflow overflow,
            MovesInReserve reserve) {
        this.clock = clock;
        this.blobs = blobs;
        this.router = router;
        this.appender = appender;
        this.deduplicator = deduplicator;
        this.delays = delays;
        this.undeliverables = undeliverables;
        this.statistics = statistics;
        this.overflow = overflow;
        this.reserve = reserve;
    }

    public MovesInReserve reserve() {
        return reserve;
    }

    /**
     * Sends a new message along its routes.
     *
     * @param logged the message's entry, if it is in the log already
     */
    public Result send(Message message, @Nullable Entry logged, Routes routes) {
        return send(message, logged, routes, Arrival.NEW);
    }

    /** Sends a message that an operator redrives, and that is therefore no duplicate. */
    public void sendAgain(Message message, Routes routes) {
        send(message, null, routes, Arrival.RETURNING);
    }

    private Result send(Message message, @Nullable Entry logged, Routes routes, Arrival arrival) {
        Envelope envelope = message.envelope();
        List<Mailbox> taking = new ArrayList<>(routes.mailboxes().size());
        List<Deduplicator.Check> checked = List.of();
        List<Queue> full = List.of();
        List<Queue> holding = List.of();
        for (int i = 0; i < routes.mailboxes().size(); i++) {
            Mailbox mailbox = routes.mailboxes().get(i);
            if (mailbox.isDeleted()) {
                continue;
            }
            Deduplicator.Check check = deduplicator.check(mailbox, message, arrival);
            if (check != null && check.firstCopy() != null) {
                check.dropped();
            } else if (mailbox instanceof Queue queue && queue.refuses(envelope, message.bodyBytes())) {
                full = Routes.with(full, queue);
            } else if (check == null) {
                taking.add(mailbox);
            } else if (check.keyIsHeld()) {
                check.dropped();
                holding = Routes.with(holding, (Queue) mailbox);
            } else {
                checked = Routes.with(checked, check);
            }
        }
        Entry entry = logged;
        if (!taking.isEmpty() || !checked.isEmpty()) {
            entry = entry != null ? entry : blobs.append(message);
            if (routes.heldBackMillis == 0) {
                appender.append(taking, entry, envelope);
            } else {
                for (Mailbox mailbox : taking) {
                    append(mailbox, entry, envelope, routes.heldBackMillis);
                }
            }
            for (int i = 0; i < checked.size(); i++) {
                checked.get(i).stored(append(checked.get(i).mailbox(), entry, envelope, routes.heldBackMillis));
            }
        }
        if (!routes.delaying.isEmpty()) {
            delay(entry == null ? message : message.loggedAs(entry), routes);
        }
        boolean replied = true;
        for (int i = 0; i < routes.replies.size(); i++) {
            replied &= routes.replies.get(i).deliver(blobs.withOrigin(message), clock.nowMillis());
        }
        if (!full.isEmpty() || !holding.isEmpty()) {
            deadLetterTurnedAway(message, entry, full, holding);
        }
        if (!full.isEmpty() || !replied) {
            return Result.FULL;
        }
        return holding.isEmpty() ? Result.TAKEN : Result.DUPLICATE;
    }

    /** A message that is delayed counts as arriving when it is due, so its time to live starts then. */
    private StoredCopy append(Mailbox mailbox, Entry entry, Envelope envelope, long delayMillis) {
        int lane = appender.laneFor(mailbox, envelope);
        StoredCopy copy = new StoredCopy(lane, mailbox.endOffset(lane), delayMillis > 0);
        if (copy.delayed()) {
            Entry due = entry.moved(clock.nowMillis() + delayMillis, 0, 0);
            delays.delay(due, delayMillis, mailbox, mailbox instanceof Queue ? 0 : lane);
        } else {
            appender.append(mailbox, lane, entry, envelope);
        }
        return copy;
    }

    /**
     * Sends a message along its routes, and keeps it as undeliverable for want of any, and for each queue that is full.
     */
    public void forward(Message message, @Nullable Entry logged, Routes routes, Sender sender) {
        forward(message, logged, routes, sender, Arrival.NEW);
    }

    private void forward(Message message, @Nullable Entry logged, Routes routes, Sender sender, Arrival arrival) {
        if (routes.size() == 0) {
            Address exchange = UndeliverableNote.exchange(sender.exchange);
            undeliverables.keep(sender.vhost, message, new UndeliverableNote(sender.noRoute, sender.source, exchange));
        }
        for (Iterator<Mailbox> all = routes.mailboxes().iterator(); all.hasNext(); ) {
            if (all.next() instanceof Queue queue
                    && queue.refuses(message.envelope(), message.bodyBytes())
                    && !deadLettersRefused(queue)
                    && !isRepeat(queue, message, arrival)) {
                all.remove();
                undeliverables.keep(
                        sender.vhost,
                        message,
                        new UndeliverableNote(sender.targetFull, sender.source, queue.address()));
            }
        }
        send(message, logged, routes, arrival);
    }

    private boolean isRepeat(Queue queue, Message message, Arrival arrival) {
        Deduplicator.Check check = deduplicator.check(queue, message, arrival);
        return check != null && check.firstCopy() != null;
    }

    /**
     * Puts a message in one queue or channel as if it were new. If that is full it does nothing, and returns the
     * reason.
     */
    public @Nullable String requeue(Queue target, Message message) {
        if (target.exceedsLimits(1, message.bodyBytes())) {
            return target.describe() + " is full";
        }
        sendAgain(message, Routes.to(target));
        return null;
    }

    @Override
    public boolean waitsForSpace(Destination exchange) {
        MovesInReserve.Gate gate = delayGates.isEmpty() ? null : delayGates.get(exchange);
        return gate != null && gate.obstacle() != null;
    }

    @Override
    public void routeDelayed(Destination exchange, Message message, Entry logged) {
        Sender sender = new Sender(
                exchange.vhost(),
                UndeliverableNote.exchange(exchange.name()),
                exchange.name(),
                UndeliverableReason.DELAYED_NO_ROUTE,
                UndeliverableReason.DELAYED_TARGET_FULL);
        Routes routes = router.route(exchange.vhost(), exchange.name(), message.envelope(), false);
        if (reserve.applies()) {
            delayGates
                    .computeIfAbsent(exchange, absent -> reserve.newGate())
                    .noteDelayed(exchange.vhost(), routes, message);
        } else if (!delayGates.isEmpty()) {
            delayGates.clear();
        }
        forward(message, logged, routes, sender, Arrival.late(clock.nowMillis() - logged.deadlineMillis()));
    }

    /** The envelope is changed now and not when it comes due, which must take no more of a full disk than an entry. */
    private void delay(Message message, Routes routes) {
        Entry entry = blobs.append(message.withEnvelope(router.delayed(message.envelope(), routes.delayMillis)));
        for (int i = 0; i < routes.delaying.size(); i++) {
            delays.delay(entry.moved(clock.nowMillis(), 0, 0), routes.delayMillis, routes.delaying.get(i), 0);
        }
    }

    /** A message that has just been turned away and dead-lettered is not dead-lettered again, which bounds it. */
    private boolean deadLettersRefused(Queue queue) {
        return !turningAway
                && queue.settings().overflow() == QueueSettings.Overflow.REJECT_PUBLISH_DLX
                && queue.settings().deadLetterExchange() != null;
    }

    /** As in RabbitMQ, a queue that holds the message's key dead-letters it as if it were full, whatever its overflow. */
    private void deadLetterTurnedAway(Message message, @Nullable Entry logged, List<Queue> full, List<Queue> holding) {
        List<Queue> sources = new ArrayList<>();
        for (Queue queue : full) {
            if (deadLettersRefused(queue)) {
                sources.add(queue);
            } else {
                statistics.countDropped(queue.vhost(), DropReason.LENGTH_LIMIT, 1);
            }
        }
        for (Queue queue : holding) {
            if (!turningAway && queue.settings().deadLetterExchange() != null) {
                sources.add(queue);
            }
        }
        Entry entry = logged;
        for (Queue queue : sources) {
            if (entry == null && message.parts().isEmpty()) {
                entry = blobs.append(message);
            }
            turningAway = true;
            try {
                Message refused = entry == null ? message : message.loggedAs(entry);
                overflow.deadLetter(queue, refused);
            } finally {
                turningAway = false;
            }
        }
    }
}
