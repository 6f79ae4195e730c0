package dev.braidmq.engine;

import dev.braidmq.engine.QueueSettings.Overflow;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.view.DropReason;
import dev.braidmq.store.index.Entry;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts a routed message where it goes, whether a client, a timer or a queue sent it. Its body is logged once. */
final class Arrivals {
    /**
     * A part of the broker that sends messages through an exchange, and has nobody to give them back to.
     *
     * @param noRoute why one of them is undeliverable if it has no route
     * @param targetFull likewise if a queue turns it away
     */
    record Sender(
            Vhost vhost,
            Address source,
            String exchange,
            UndeliverableReason noRoute,
            UndeliverableReason targetFull) {}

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
            if (mailbox instanceof Queue queue && queue.refuses(envelope, message.bodyBytes())) {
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

    /** Sends a message along its routes, and keeps it as undeliverable for want of any, and for each queue that is full. */
    void forward(Message message, @Nullable Entry logged, Routes routes, Sender sender) {
        if (routes.size() == 0) {
            Address exchange = UndeliverableNote.exchange(sender.exchange);
            core.undeliverables.keep(
                    sender.vhost, message, new UndeliverableNote(sender.noRoute, sender.source, exchange));
        }
        for (Iterator<Mailbox> all = routes.mailboxes.iterator(); all.hasNext(); ) {
            if (all.next() instanceof Queue queue
                    && queue.refuses(message.envelope(), message.bodyBytes())
                    && !deadLettersRefused(queue)) {
                all.remove();
                core.undeliverables.keep(
                        sender.vhost,
                        message,
                        new UndeliverableNote(sender.targetFull, sender.source, queue.address()));
            }
        }
        send(message, logged, routes);
    }

    /** Puts a message in one queue or channel as if it were new. If that is full it does nothing, and returns the reason. */
    @Nullable
    String requeue(Mailbox target, Message message) {
        if (target instanceof Queue queue && queue.exceedsLimits(1, message.bodyBytes())) {
            return target.describe() + " is full";
        }
        if (target instanceof Channel) {
            append(target, Channel.RETRY_LANE, core.blobs.append(message).moved(core.nowMillis, 0, 0));
        } else {
            send(message, null, Routes.to(target));
        }
        return null;
    }

    /** A message that has just been turned away and dead-lettered is not dead-lettered again, which bounds it. */
    private boolean deadLettersRefused(Queue queue) {
        return !turningAway
                && queue.settings.overflow() == Overflow.REJECT_PUBLISH_DLX
                && queue.settings.deadLetterExchange() != null;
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

    private void deadLetterTurnedAway(Message message, @Nullable Entry logged, List<Queue> full) {
        Entry entry = logged;
        for (Queue queue : full) {
            if (!deadLettersRefused(queue)) {
                queue.vhost.drops.count(DropReason.LENGTH_LIMIT, 1);
                continue;
            }
            if (entry == null && message.parts().isEmpty()) {
                entry = core.blobs.append(message);
            }
            turningAway = true;
            try {
                Message refused = entry == null ? message : message.loggedAs(entry);
                core.deadLettering.send(queue, refused, DeadLettering.Cause.LENGTH_LIMIT, core.nowMillis);
            } finally {
                turningAway = false;
            }
        }
    }
}
