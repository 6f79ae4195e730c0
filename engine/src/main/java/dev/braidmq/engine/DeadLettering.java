package dev.braidmq.engine;

import static dev.braidmq.engine.UndeliverableReason.DEAD_LETTER_CYCLE;
import static dev.braidmq.engine.UndeliverableReason.DEAD_LETTER_NO_ROUTE;
import static dev.braidmq.engine.UndeliverableReason.DEAD_LETTER_TARGET_FULL;

import dev.braidmq.engine.DeadLetterChanges.KeptLane;
import dev.braidmq.engine.message.Death.Reason;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.view.DropReason;
import dev.braidmq.engine.view.WaitingDeadLetters;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of a message that dies in a queue, and sends it there.
 *
 * <p>Sending needs the envelope, which may be on disk, and may have to wait for the target. So a message first becomes a
 * <i>pending</i> dead letter: an entry in a sequence of its queue's own, which a {@link DeadLetterSender} empties. Nothing
 * that happens to the queue touches those, and a {@link DeletedQueue} keeps them when it is deleted.
 */
final class DeadLettering {
    /** Why a pending dead letter died. It is the entry's tag, so new ones go last. */
    enum Cause {
        REJECTED(Reason.REJECTED),
        EXPIRED(Reason.EXPIRED),
        LENGTH_LIMIT(Reason.MAXLEN),
        DELIVERY_LIMIT(Reason.DELIVERY_LIMIT),
        /** A handler ran out of attempts. Without a dead-letter exchange it goes to a queue that is made for that. */
        GIVEN_UP(Reason.REJECTED);

        final Reason reason;

        Cause(Reason reason) {
            this.reason = reason;
        }

        static Cause of(Entry pending) {
            return values()[(int) pending.tag()];
        }
    }

    private final Core core;
    /** For the queues that have pending dead letters. */
    private final Map<Queue, DeadLetterSender> senders = new LinkedHashMap<>();

    DeadLettering(Core core) {
        this.core = core;
    }

    /** Whether a queue's settings say that a message which dies so is to be dropped. */
    static boolean isDropped(Queue queue, Cause cause) {
        return queue.settings.deadLetterExchange() == null
                && cause != Cause.GIVEN_UP
                && (cause != Cause.DELIVERY_LIMIT || queue.settings.isDeliveryLimitSet());
    }

    /** Whether it waits at its source for a route and for room. What a length limit drops cannot, or there would be no limit. */
    static boolean waitsForTarget(Queue queue, Cause cause) {
        return queue.settings.atLeastOnce() && cause != Cause.LENGTH_LIMIT;
    }

    /** Drops a message or makes it a pending dead letter, without reading it. The caller settles it in the same batch. */
    @SuppressWarnings("EnumOrdinal")
    void die(Queue queue, Entry entry, Cause cause) {
        if (isDropped(queue, cause)) {
            queue.vhost.drops.count(dropReasonOf(cause), 1);
            return;
        }
        Sequence pending = queue.deadLetters();
        core.record(new DeadLetterChanges.Held(
                queue, pending == null ? 0 : pending.endOffset(), entry.moved(core.nowMillis, 0, cause.ordinal())));
        wake(queue);
    }

    /** Keeps the dead letters of the queues that the next epoch is about to drop. */
    void prepareForEpoch() {
        for (Queue queue : allQueues()) {
            List.copyOf(queue.cursors).forEach(cursor -> Format1Rejections.takeOver(core, cursor));
            if (!queue.survivesRestart() || (queue instanceof Channel channel && !channel.topic.survivesRestart())) {
                deleteIfOwing(queue, false);
            }
        }
    }

    /** Goes on with the dead letters that were pending when the broker stopped. */
    void resume() {
        allQueues().stream()
                .filter(queue -> queue instanceof DeletedQueue || queue.pendingDeadLetterCount() > 0)
                .forEach(this::wake);
    }

    /** Forgets a queue that has sent all its dead letters, or is gone. */
    void close(Queue queue) {
        DeadLetterSender sender = senders.remove(queue);
        if (sender != null) {
            sender.close();
        }
    }

    List<WaitingDeadLetters> waiting() {
        return senders.values().stream()
                .map(DeadLetterSender::waiting)
                .filter(Objects::nonNull)
                .toList();
    }

    /**
     * Deletes a queue that owes dead letters, and leaves what it takes to send them. Returns false, having done nothing,
     * if it owes none.
     *
     * @param withHeads whether ready messages that are expired or over a limit count as owed
     */
    boolean deleteIfOwing(Queue queue, boolean withHeads) {
        boolean headsMayBeDead = withHeads
                && queue.settings.deadLetterExchange() != null
                && (queue.isOverLimitToDrop() || queue.cursors.stream().anyMatch(Cursor::headMayDie));
        if (!headsMayBeDead && queue.pendingDeadLetterCount() == 0) {
            return false;
        }
        List<KeptLane> lanes = queue.cursors.stream()
                .filter(cursor -> headsMayBeDead && cursor.readyCount() > 0)
                .map(cursor -> new KeptLane(
                        cursor.lane,
                        cursor.ready().absentBelow(cursor.endOffset()),
                        cursor.sequence.bodyBytes() - cursor.readyBytes()))
                .toList();
        QueueSpec spec = new QueueSpec(true, false, false, queue.settings.deadLetterArguments());
        long nowMillis = core.environment.clock().millis();
        core.record(new DeadLetterChanges.DeletedOwing(queue.id, queue.vhost, queue.address(), spec, nowMillis, lanes));
        close(queue);
        wake(core.state.require(queue.id, Queue.class));
        return true;
    }

    /**
     * Sends a dead letter, or puts it in the undeliverable store. If it is to wait instead, nothing is done.
     *
     * @return what it waits for, or null
     */
    @Nullable
    String send(Queue queue, Message message, Cause cause, long diedMillis) {
        String exchange = queue.settings.deadLetterExchange();
        if (exchange == null) {
            sendWithoutExchange(queue, message, cause, diedMillis);
            return null;
        }
        Envelope envelope = DeadLetters.envelopeFor(message.envelope(), queue, exchange, cause.reason, diedMillis);
        String obstacle = waitsForTarget(queue, cause) ? obstacleTo(queue, envelope, message.bodyBytes()) : null;
        if (obstacle != null) {
            return obstacle;
        }
        Routes routes = core.router.route(queue.vhost, exchange, core.routable(envelope), true);
        if (removeCycles(routes, envelope) && routes.size() == 0) {
            keepForSource(queue, message, DEAD_LETTER_CYCLE);
        } else {
            Arrivals.Sender sender = new Arrivals.Sender(
                    queue.vhost, queue.address(), exchange, DEAD_LETTER_NO_ROUTE, DEAD_LETTER_TARGET_FULL);
            core.arrivals.forward(message.withEnvelope(envelope), null, routes, sender);
        }
        return null;
    }

    private List<Queue> allQueues() {
        return core.state.vhosts.values().stream()
                .flatMap(vhost -> vhost.mailboxes().stream())
                .filter(Queue.class::isInstance)
                .map(Queue.class::cast)
                .toList();
    }

    private void wake(Queue queue) {
        core.agenda.wake(senders.computeIfAbsent(queue, absent -> new DeadLetterSender(core, queue)));
    }

    /** A deleted queue has no source to wait at for a route that may never come, but it does wait for room. */
    private @Nullable String obstacleTo(Queue queue, Envelope envelope, int bodyBytes) {
        Routes routes = core.router.probe(queue.vhost, envelope.exchange(), core.routable(envelope), true);
        boolean cycles = removeCycles(routes, envelope);
        if (routes.size() == 0 && !(queue instanceof DeletedQueue)) {
            return cycles
                    ? "they would go round in a cycle"
                    : Router.describeNoRoute(queue.vhost, envelope.exchange(), envelope.routingKey());
        }
        Queue full = routes.firstToRefuse(envelope, bodyBytes);
        return full == null ? null : full.describe() + " is full";
    }

    private static boolean removeCycles(Routes routes, Envelope envelope) {
        return routes.mailboxes.removeIf(mailbox -> DeadLetters.wouldCycle(envelope, mailbox.name));
    }

    /** Apart from a handler's and the default delivery limit's, such a letter has lost its exchange since it died. */
    private void sendWithoutExchange(Queue queue, Message message, Cause cause, long diedMillis) {
        if (cause == Cause.GIVEN_UP) {
            // The dead queue cannot turn it away, since it would then be lost.
            Queue dead = Queues.open(core, queue.vhost, DeadLetters.deadQueueOf(queue));
            Envelope envelope = DeadLetters.parked(message.envelope(), queue, cause.reason, diedMillis);
            Entry entry = core.blobs.append(message.withEnvelope(envelope));
            core.arrivals.append(dead, dead.laneFor(envelope), entry.moved(core.nowMillis, 0, 0));
        } else {
            keepForSource(
                    queue,
                    message,
                    cause == Cause.DELIVERY_LIMIT ? UndeliverableReason.DELIVERY_LIMIT : DEAD_LETTER_NO_ROUTE);
        }
    }

    /** Keeps a message as it was in its queue, for a redrive to send back there. */
    private void keepForSource(Queue queue, Message message, UndeliverableReason reason) {
        core.undeliverables.keep(queue.vhost, message, new UndeliverableNote(reason, queue.address(), queue.address()));
    }

    private static DropReason dropReasonOf(Cause cause) {
        return switch (cause) {
            case REJECTED, GIVEN_UP -> DropReason.REJECTED;
            case EXPIRED -> DropReason.EXPIRED;
            case LENGTH_LIMIT -> DropReason.LENGTH_LIMIT;
            case DELIVERY_LIMIT -> DropReason.DELIVERY_LIMIT;
        };
    }
}
