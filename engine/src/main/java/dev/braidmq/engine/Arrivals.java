package dev.braidmq.engine;

import dev.braidmq.engine.QueueSettings.Overflow;
import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.store.index.Entry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts a routed message where it goes, whether a client, a timer or a queue sent it. Its body is logged once. */
final class Arrivals {
    private final Core core;
    private boolean turningAway;

    Arrivals(Core core) {
        this.core = core;
    }

    /**
     * Sends a message along its routes, and returns false if a full queue or reply address turned it away.
     *
     * @param logged the message's entry, if it is in the log already
     */
    boolean send(Message message, @Nullable Entry logged, Routes routes) {
        Envelope envelope = message.envelope();
        List<MessageChanges.Place> places = new ArrayList<>(routes.mailboxes.size());
        List<Queue> full = List.of();
        for (int i = 0; i < routes.mailboxes.size(); i++) {
            Mailbox mailbox = routes.mailboxes.get(i);
            if (mailbox.deleted) {
                continue;
            }
            if (mailbox instanceof Queue queue && turnsAway(queue, message)) {
                full = Routes.with(full, queue);
            } else {
                int lane = mailbox.laneFor(envelope);
                places.add(new MessageChanges.Place(mailbox, lane, mailbox.endOffset(lane)));
            }
        }
        Entry entry = logged;
        if (entry == null && !(places.isEmpty() && routes.delaying.isEmpty())) {
            entry = core.blobs.append(message);
        }
        if (entry != null) {
            append(entry, envelope, places);
            for (int i = 0; i < routes.delaying.size(); i++) {
                core.timerFeed.delay(
                        entry.moved(core.nowMillis, 0, 0), routes.delayMillis, routes.delaying.get(i).id, 0);
            }
        }
        boolean replied = true;
        for (int i = 0; i < routes.replies.size(); i++) {
            replied &= routes.replies.get(i).deliver(message, core.nowMillis);
        }
        if (!full.isEmpty()) {
            deadLetterTurnedAway(message, entry, full);
        }
        return full.isEmpty() && replied;
    }

    /** Appends a logged message to one lane. One that comes back to a queue joins it now, whenever it first arrived. */
    void append(Mailbox mailbox, int lane, Entry entry) {
        Entry arriving = mailbox instanceof Queue ? QueueEntries.notBefore(core.nowMillis, entry) : entry;
        record(arriving, List.of(new MessageChanges.Place(mailbox, lane, mailbox.endOffset(lane))));
    }

    /** Sends a message that a queue has given up to that queue's dead-letter exchange, or else to its dead queue. */
    void deadLetter(Queue queue, Message message, Death.Reason reason) {
        String exchange = queue.settings.deadLetterExchange();
        if (exchange == null) {
            park(queue, message, reason);
            return;
        }
        Envelope envelope = DeadLetters.envelopeFor(message.envelope(), queue, exchange, reason, core.nowMillis);
        Routes routes = core.router.route(queue.vhost, exchange, core.routable(envelope), true);
        routes.mailboxes.removeIf(mailbox -> DeadLetters.wouldCycle(envelope, mailbox.name));
        send(message.withEnvelope(envelope), null, routes);
    }

    /** The dead queue cannot turn it away, since it would then be lost. */
    private void park(Queue queue, Message message, Death.Reason reason) {
        Queue dead = Queues.open(core, queue.vhost, DeadLetters.deadQueueOf(queue));
        Envelope envelope = DeadLetters.parked(message.envelope(), queue, reason, core.nowMillis);
        Entry entry = core.blobs.append(message.withEnvelope(envelope));
        append(dead, dead.laneFor(envelope), entry.moved(core.nowMillis, 0, 0));
    }

    private static boolean turnsAway(Queue queue, Message message) {
        return queue.settings.overflow() != Overflow.DROP_HEAD && queue.exceedsLimits(1, message.bodyBytes());
    }

    private void append(Entry entry, Envelope envelope, List<MessageChanges.Place> places) {
        if (places.isEmpty()) {
            return;
        }
        long deadlineMillis = envelope.ttlMillis() == Envelope.NO_TTL ? 0 : core.nowMillis + envelope.ttlMillis();
        record(entry.moved(core.nowMillis, deadlineMillis, 0), places);
    }

    private void record(Entry entry, List<MessageChanges.Place> places) {
        core.record(new MessageChanges.Appended(entry, places));
        for (int i = 0; i < places.size(); i++) {
            MessageChanges.Place place = places.get(i);
            place.mailbox().count(Traffic.Event.PUBLISHED, 1, core.nowMillis);
            if (place.mailbox() instanceof Topic topic) {
                ((TopicFeed) core.feedOf(topic)).arrived(place.lane());
            } else {
                core.review(place.mailbox());
            }
        }
    }

    /** A message that has just been turned away and dead-lettered is dropped if that happens again, which bounds it. */
    private void deadLetterTurnedAway(Message message, @Nullable Entry logged, List<Queue> full) {
        if (turningAway) {
            return;
        }
        turningAway = true;
        try {
            Entry entry = logged;
            for (Queue queue : full) {
                if (queue.settings.overflow() == Overflow.REJECT_PUBLISH_DLX) {
                    if (entry == null && message.parts().isEmpty()) {
                        entry = core.blobs.append(message);
                    }
                    deadLetter(queue, entry == null ? message : message.loggedAs(entry), Death.Reason.MAXLEN);
                }
            }
        } finally {
            turningAway = false;
        }
    }
}
