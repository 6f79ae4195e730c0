package dev.braidmq.engine.simulation.model;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.pop.Pops;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What one group that reads by POP has left to do. It predicts no delivery, but checks each, and every use of a receipt. */
public final class PopModel {
    public static final int MAX_ATTEMPTS = 3;

    /** A message's place in the topic. */
    public record Place(int partition, long offset) {}

    /** All that outlasts a crash. */
    public record Image(Set<Place> unfinished, Map<Place, PopLease> leases, long deadCount) {}

    private final boolean inOrder;

    /** Each message's key, in the order of arrival. */
    private final Map<Place, String> keys = new LinkedHashMap<>();

    private final Set<Place> finished = new HashSet<>();
    private final Map<Place, PopLease> leases = new HashMap<>();
    private final Map<Place, Long> lastPopMillis = new HashMap<>();
    private long deadCount;

    public PopModel(boolean inOrder) {
        this.inOrder = inOrder;
    }

    public Image image() {
        return new Image(Set.copyOf(unfinished()), Map.copyOf(leases), deadCount);
    }

    public void add(Place place, String key) {
        require(keys.put(place, key) == null, "%s is used twice", place);
    }

    /** Checks a message that was popped. A batch's earlier messages have this pop time already. */
    public void lease(Place place, PopLease lease, Set<Place> earlierInBatch, long nowMillis) {
        require(
                isFree(place, earlierInBatch, nowMillis),
                "%s is delivered, but is finished, invisible or behind another",
                place);
        require(
                lease.attempts() == attemptsOf(place) + 1,
                "%s has had %d attempts before %s",
                place,
                attemptsOf(place),
                lease);
        require(lease.attempts() <= MAX_ATTEMPTS, "%s should be a dead letter", place);
        replace(place, lease);
    }

    public void filterOut(Place place) {
        require(keys.containsKey(place) && !leases.containsKey(place) && finished.add(place), "%s is not new", place);
    }

    /** Checks a message that a pop has given up. */
    public void bury(Place place, int attempts, long nowMillis) {
        require(!isInvisible(place, nowMillis), "%s is given up while it is invisible", place);
        require(
                attempts == MAX_ATTEMPTS && attemptsOf(place) == attempts,
                "%s is given up after %d attempts",
                place,
                attempts);
        finish(place);
        deadCount++;
    }

    public void acknowledge(Place place, long popMillis, Pops.Outcome outcome, boolean isDead, long nowMillis) {
        Pops.Outcome expected = outcomeOf(place, popMillis, nowMillis);
        require(outcome == expected, "the receipt of %s at %d should be %s", place, popMillis, expected);
        if (outcome == Pops.Outcome.DONE) {
            finish(place);
            deadCount += isDead ? 1 : 0;
        }
    }

    /** Checks a change of invisibility, which gave a new pop time unless it was refused. */
    public void change(Place place, long popMillis, Long newMillis, long invisibleMillis, long nowMillis) {
        boolean isValid = outcomeOf(place, popMillis, nowMillis) == Pops.Outcome.DONE;
        require(isValid == (newMillis != null), "the receipt of %s at %d is valid: %s", place, popMillis, isValid);
        if (isValid) {
            replace(place, new PopLease(newMillis, nowMillis + invisibleMillis, attemptsOf(place)));
        }
    }

    /** Checks the offset from which a member pulled, and finishes all below the one that it committed. */
    public void pull(int partition, long from, long to) {
        for (Place place : unfinished()) {
            if (place.partition == partition && place.offset < to) {
                require(place.offset >= from, "a pull from %d passes over %s", from, place);
                finish(place);
            }
        }
    }

    public void reset(int partition, long offset) {
        for (Place place : keys.keySet()) {
            if (place.partition == partition) {
                finish(place);
                finished.removeIf(other -> other.equals(place) && place.offset >= offset);
            }
        }
    }

    /** Checks a broker at rest that has had nothing to give. */
    public void requireNothingFree(long lag, long inFlight, long nowMillis) {
        List<Place> unfinished = unfinished();
        unfinished.forEach(place -> require(!isFree(place, Set.of(), nowMillis), "%s is withheld", place));
        require(lag == unfinished.size(), "the lag should be %d", unfinished.size());
        long invisible = unfinished.stream()
                .filter(place -> isInvisible(place, nowMillis))
                .count();
        require(inFlight == invisible, "%d should be in flight", invisible);
    }

    private Pops.Outcome outcomeOf(Place place, long popMillis, long nowMillis) {
        if (finished.contains(place)) {
            return Pops.Outcome.FINISHED_BEFORE;
        }
        return isInvisible(place, nowMillis) && leases.get(place).popMillis() == popMillis
                ? Pops.Outcome.DONE
                : Pops.Outcome.STALE;
    }

    private boolean isFree(Place place, Set<Place> earlierInBatch, long nowMillis) {
        if (!keys.containsKey(place) || finished.contains(place) || isInvisible(place, nowMillis)) {
            return false;
        }
        boolean isEarlier = true;
        for (Place other : inOrder ? unfinished() : List.<Place>of()) {
            isEarlier &= !other.equals(place);
            if (keys.get(other).equals(keys.get(place))
                    && !earlierInBatch.contains(other)
                    && (isEarlier || isInvisible(other, nowMillis))) {
                return false;
            }
        }
        return true;
    }

    private boolean isInvisible(Place place, long nowMillis) {
        return leases.containsKey(place) && nowMillis < leases.get(place).untilMillis();
    }

    private int attemptsOf(Place place) {
        return leases.containsKey(place) ? leases.get(place).attempts() : 0;
    }

    private void replace(Place place, PopLease lease) {
        Long last = lastPopMillis.put(place, lease.popMillis());
        require(last == null || last < lease.popMillis(), "an old receipt of %s may pass for %s", place, lease);
        leases.put(place, lease);
    }

    private void finish(Place place) {
        finished.add(place);
        leases.remove(place);
    }

    private List<Place> unfinished() {
        return keys.keySet().stream().filter(place -> !finished.contains(place)).toList();
    }
}
