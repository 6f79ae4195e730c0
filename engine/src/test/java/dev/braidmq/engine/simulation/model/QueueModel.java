package dev.braidmq.engine.simulation.model;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.rig.TestMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** What a queue should hold, in the order that it should deliver. */
public final class QueueModel extends MailboxModel {
    /** One message in this queue, which has been dead-lettered so many times on its way here. */
    public record Copy(TestMessage message, long deaths, int rank, int serial, Moment expiry) {
        boolean is(TestMessage other, long otherDeaths) {
            return message.equals(other) && deaths == otherDeaths;
        }
    }

    private record Owed(Copy copy, Death.Reason reason) {}

    private static final Comparator<Copy> ORDER =
            Comparator.<Copy>comparingInt(copy -> -copy.rank).thenComparingInt(Copy::serial);

    public final TreeSet<Copy> ready = new TreeSet<>(ORDER);

    /** Those that have died and are yet to be dead-lettered, in that order. */
    private final ArrayDeque<Owed> owed = new ArrayDeque<>();

    /** Turned away, and to be dead-lettered in the same batch. */
    private final List<Copy> turnedAway = new ArrayList<>();

    /** How often each has been delivered, by its serial. */
    private final Map<Integer, Integer> deliveries = new HashMap<>();

    private int arrivals;

    public QueueModel(Plan plan) {
        super(plan);
    }

    @Override
    boolean offer(TestMessage message, Moment now) {
        long ownTtlMillis = message.ttlMillis() == Envelope.NO_TTL ? Plan.NONE : message.ttlMillis();
        long ttlMillis = Math.min(ownTtlMillis, plan.limit("x-message-ttl"));

        Copy copy = new Copy(message, 0, plan.rankOf(message.priority()), arrivals++, now.plus(ttlMillis));
        if (dropsHead() || !exceedsLimits(1, message.bodyBytes())) {
            return ready.add(copy);
        }
        if (plan.is("x-overflow", "reject-publish-dlx")) {
            turnedAway.add(copy);
        }
        return false;
    }

    public void takeDeadLetter(Copy dead) {
        ready.add(new Copy(dead.message, dead.deaths + 1, 0, arrivals++, Moment.NEVER));
    }

    public void putBack(Copy copy) {
        ready.add(copy);
    }

    public Copy deliver(TestMessage message, long deaths, boolean redelivered, int returnCount, Moment now) {
        Copy head = ready.pollFirst();
        require(head != null && head.is(message, deaths), "%s should have delivered %s", plan, head);
        require(head.expiry.wallMillis() >= now.wallMillis(), "%s had expired", head);
        int before = deliveries.getOrDefault(head.serial, 0);
        require(before == 0 || redelivered, "%s should be flagged as redelivered", head);
        require(returnCount >= before || !plan.is("x-queue-type", "quorum"), "%s has come back %d times", head, before);
        deliveries.put(head.serial, returnCount + 1);
        return head;
    }

    public void owe(Copy copy, Death.Reason reason) {
        owed.add(new Owed(copy, reason));
    }

    boolean owesDeadLetters() {
        return !owed.isEmpty();
    }

    /** Whether this is the next dead letter that it owes. */
    public boolean owes(TestMessage message, long deaths, Death.Reason reason) {
        return !owed.isEmpty()
                && owed.peek().reason == reason
                && owed.peek().copy.is(message, deaths);
    }

    /** It is being deleted, and owes what was over its limit or expired by now. */
    public void condemnHeads(Moment now) {
        while (dropsHead() && exceedsLimits(0, 0)) {
            owe(ready.pollFirst(), Death.Reason.MAXLEN);
        }
        while (plan.deadLetters() && !expiredHeads(now).isEmpty()) {
            Copy expired = expiredHeads(now).get(0);
            ready.remove(expired);
            owe(expired, Death.Reason.EXPIRED);
        }
    }

    /** Removes a message that the broker has dead-lettered, if it had that reason to. */
    public Copy die(TestMessage message, long deaths, Death.Reason reason, Moment now) {
        if (owes(message, deaths, reason)) {
            return owed.remove().copy;
        }
        Collection<Copy> holder = reason == Death.Reason.MAXLEN && !dropsHead() ? turnedAway : ready;
        List<Copy> doomed = switch (reason) {
            case REJECTED -> List.of();
            // A restart has cut their last delivery short.
            case DELIVERY_LIMIT ->
                heads().stream()
                        .filter(head -> deliveries.getOrDefault(head.serial, 0) > plan.limit("x-delivery-limit"))
                        .toList();
            case EXPIRED ->
                heads().stream().filter(head -> head.expiry.mayBeDue(now)).toList();
            case MAXLEN -> {
                if (dropsHead()) {
                    yield exceedsLimits(0, 0) ? List.of(ready.first()) : List.of();
                }
                yield turnedAway;
            }
        };
        Copy copy = doomed.stream()
                .filter(one -> one.is(message, deaths))
                .findFirst()
                .orElse(null);
        require(copy != null, "only %s of %s could have died of that, or the first of %s", doomed, plan, owed);
        holder.remove(copy);
        return copy;
    }

    @Override
    public void requireCount(long count, Moment now) {
        require(count == ready.size(), "%s should have %d ready", plan, ready.size());
    }

    /** Checks that nothing is left for the broker to do of its own accord. */
    public void requireAtRest(Moment now) {
        requireNothingOwed();
        require(turnedAway.isEmpty(), "%s should have dead-lettered the refused %s", plan, turnedAway);
        require(expiredHeads(now).isEmpty(), "%s should have expired %s", plan, expiredHeads(now));
        require(!dropsHead() || !exceedsLimits(0, 0), "%s is over its limit", plan);
    }

    public void requireNothingOwed() {
        require(owed.isEmpty(), "%s should have dead-lettered %s", plan, owed);
    }

    @Override
    void restart() {
        require(turnedAway.isEmpty(), "%s turned %s away without dead-lettering it in that batch", plan, turnedAway);
    }

    private boolean dropsHead() {
        return plan.is("x-overflow", "drop-head");
    }

    private boolean exceedsLimits(int moreMessages, long moreBytes) {
        long maxBytes = plan.limit("x-max-length-bytes");
        return ready.size() + moreMessages > plan.limit("x-max-length")
                || (maxBytes != Plan.NONE
                        && ready.stream()
                                                .mapToLong(copy -> copy.message.bodyBytes())
                                                .sum()
                                        + moreBytes
                                > maxBytes);
    }

    private List<Copy> expiredHeads(Moment now) {
        return heads().stream().filter(copy -> copy.expiry.isDue(now)).toList();
    }

    /** Returns the oldest ready message of each priority. */
    private List<Copy> heads() {
        List<Copy> heads = new ArrayList<>();
        for (Copy copy : ready) {
            if (heads.isEmpty() || heads.get(heads.size() - 1).rank != copy.rank) {
                heads.add(copy);
            }
        }
        return heads;
    }
}
