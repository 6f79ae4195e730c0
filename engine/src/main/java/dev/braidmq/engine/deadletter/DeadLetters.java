package dev.braidmq.engine.deadletter;

import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.value.Address;
import java.util.ArrayList;
import java.util.List;

/** What dead-lettering does to an envelope. */
final class DeadLetters {

    /** A longer history loses its oldest deaths, but never the first. */
    private static final int MAX_DEATHS = 64;

    private DeadLetters() {}

    /** Readdresses a message, takes away its time to live, and notes the death. */
    static Envelope envelopeFor(Envelope old, Queue queue, String exchange, Death.Reason reason, long nowMillis) {
        String key = queue.settings().deadLetterKey();
        return new Envelope(
                exchange,
                key == null ? old.routingKey() : key,
                key == null ? old.copyKeys() : List.of(),
                key == null ? old.blindKeys() : List.of(),
                old.dialect(),
                old.properties(),
                old.persistent(),
                old.priority(),
                Envelope.NO_TTL,
                historyAfter(old, queue.name(), reason, nowMillis));
    }

    /** Returns the queue that keeps what the consumers of a queue with no dead-letter exchange give up on. */
    static String deadQueueOf(Queue queue) {
        Address place = queue.address();
        return place.name() + (place.reader().isEmpty() ? "" : "." + place.reader()) + ".dead";
    }

    /** Notes the death of a message that goes to a dead queue. A channel is named {@code channel:TOPIC/NAME} there. */
    static Envelope parked(Envelope old, Queue queue, Death.Reason reason, long nowMillis) {
        String place =
                queue.address().kind() == Address.Kind.CHANNEL ? queue.address().toString() : queue.name();
        return new Envelope(
                old.exchange(),
                old.routingKey(),
                old.copyKeys(),
                old.blindKeys(),
                old.dialect(),
                old.properties(),
                old.persistent(),
                old.priority(),
                Envelope.NO_TTL,
                historyAfter(old, place, reason, nowMillis));
    }

    /**
     * Whether a dead letter has been in a queue before with no consumer rejecting it since, and so would go round for
     * ever.
     */
    static boolean wouldCycle(Envelope envelope, String queue) {
        for (Death death : envelope.deaths()) {
            if (death.reason() == Death.Reason.REJECTED) {
                return false;
            }
            if (death.queue().equals(queue)) {
                return true;
            }
        }
        return false;
    }

    private static List<Death> historyAfter(Envelope old, String queue, Death.Reason reason, long nowMillis) {
        List<String> keys = new ArrayList<>(List.of(old.routingKey()));
        keys.addAll(old.copyKeys());
        boolean first = old.deaths().isEmpty();
        List<Death> history = new ArrayList<>();
        history.add(new Death(queue, reason, 1, nowMillis, old.exchange(), keys, old.ttlMillis(), first));
        for (Death death : old.deaths()) {
            if (death.queue().equals(queue) && death.reason() == reason) {
                history.set(0, death.repeated());
            } else if (history.size() < MAX_DEATHS || death.first()) {
                history.add(death);
            }
        }
        return history;
    }
}
