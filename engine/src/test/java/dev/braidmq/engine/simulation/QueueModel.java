package dev.braidmq.engine.simulation;

import static dev.braidmq.engine.simulation.Violation.require;

import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.rig.Letter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What a queue should hold, in the order that it should deliver. */
final class QueueModel extends MailboxModel {
    /** One message in this queue, which has been dead-lettered so many times on its way here. */
    record Copy(Letter letter, long deaths, int rank, int serial, long expiryMillis) {
        boolean is(Letter other, long otherDeaths) {
            return letter.equals(other) && deaths == otherDeaths;
        }
    }

    private static final Comparator<Copy> ORDER =
            Comparator.<Copy>comparingInt(copy -> -copy.rank).thenComparingInt(Copy::serial);

    final TreeSet<Copy> ready = new TreeSet<>(ORDER);

    /** Rejected by a consumer, and yet to be dead-lettered. */
    final TreeSet<Copy> rejected = new TreeSet<>(ORDER);

    /** Turned away, and to be dead-lettered in the same batch. */
    private final List<Copy> turnedAway = new ArrayList<>();

    private final Set<Integer> deliveredSerials = new HashSet<>();
    private int arrivals;

    QueueModel(Plan plan) {
        super(plan);
    }

    @Override
    boolean offer(Letter letter, long nowMillis) {
        long ownTtlMillis = letter.ttlMillis() == Envelope.NO_TTL ? Plan.NONE : letter.ttlMillis();
        long ttlMillis = Math.min(ownTtlMillis, plan.limit("x-message-ttl"));
        long expiryMillis = ttlMillis == Plan.NONE ? Plan.NONE : nowMillis + ttlMillis;
        Copy copy = new Copy(letter, 0, plan.rankOf(letter.priority()), arrivals++, expiryMillis);
        if (dropsHead() || !exceedsLimits(1, letter.bodyBytes())) {
            return ready.add(copy);
        }
        if (plan.is("x-overflow", "reject-publish-dlx")) {
            turnedAway.add(copy);
        }
        return false;
    }

    void takeDeadLetter(Copy dead) {
        ready.add(new Copy(dead.letter, dead.deaths + 1, 0, arrivals++, Plan.NONE));
    }

    void putBack(Copy copy) {
        ready.add(copy);
    }

    Copy deliver(Letter letter, long deaths, boolean redelivered, long nowMillis) {
        Copy head = ready.pollFirst();
        require(head != null && head.is(letter, deaths), "%s should have delivered %s", plan, head);
        require(head.expiryMillis >= nowMillis, "%s had expired", head);
        require(deliveredSerials.add(head.serial) || redelivered, "%s should be flagged as redelivered", head);
        return head;
    }

    /** Removes a message that the broker has dead-lettered, if it had that reason to. */
    Copy die(Letter letter, long deaths, Death.Reason reason, long nowMillis) {
        Collection<Copy> holder = reason == Death.Reason.REJECTED
                ? rejected
                : reason == Death.Reason.MAXLEN && !dropsHead() ? turnedAway : ready;
        List<Copy> doomed = switch (reason) {
            case REJECTED -> List.copyOf(rejected);
            case EXPIRED -> expiredHeads(nowMillis);
            case DELIVERY_LIMIT -> plan.limit("x-delivery-limit") == Plan.NONE ? List.of() : heads();
            case MAXLEN -> {
                if (dropsHead()) {
                    yield exceedsLimits(0, 0) ? List.of(ready.first()) : List.of();
                }
                yield turnedAway;
            }
        };
        Copy copy = doomed.stream()
                .filter(one -> one.is(letter, deaths))
                .findFirst()
                .orElse(null);
        require(copy != null, "only %s of %s could have died of that", doomed, plan);
        holder.remove(copy);
        return copy;
    }

    @Override
    void requireCount(long count, long nowMillis) {
        require(count == ready.size(), "%s should have %d ready", plan, ready.size());
    }

    /** Checks that nothing is left for the broker to do of its own accord. */
    void requireAtRest(long nowMillis) {
        require(rejected.isEmpty(), "%s should have dead-lettered the rejected %s", plan, rejected);
        require(turnedAway.isEmpty(), "%s should have dead-lettered the refused %s", plan, turnedAway);
        require(expiredHeads(nowMillis).isEmpty(), "%s should have expired %s", plan, expiredHeads(nowMillis));
        require(!dropsHead() || !exceedsLimits(0, 0), "%s is over its limit", plan);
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
                                                .mapToLong(copy -> copy.letter.bodyBytes())
                                                .sum()
                                        + moreBytes
                                > maxBytes);
    }

    private List<Copy> expiredHeads(long nowMillis) {
        return heads().stream().filter(copy -> copy.expiryMillis <= nowMillis).toList();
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
