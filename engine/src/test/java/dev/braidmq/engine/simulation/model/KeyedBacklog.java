package dev.braidmq.engine.simulation.model;

import static dev.braidmq.engine.rig.KeyedMessage.NONE;
import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.rig.KeyedMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The unfinished messages of a queue or channel with keys, in their order of arrival. It does not predict the next delivery,
 * which is the broker's choice, but checks each against the promises.
 *
 * <p>The broker drops and wakes messages unseen. So one that has cause to die is taken for dead when a later one of its key
 * is delivered, and must then turn up as a dead letter. One that backs off is known to be ready only after a rest.
 */
public final class KeyedBacklog {
    /** How late a message may be woken. */
    private static final long SLACK_MILLIS = 200;

    /** After so many deliveries a channel without order sends a message that comes back to its end. */
    private static final int DELIVERIES_IN_PLACE = 2;

    private static final class Item {
        final KeyedMessage message;
        final Moment expiry;

        /** The fair keys that have been served while this could have been. */
        final Set<Integer> passedBy = new HashSet<>();

        boolean held;
        boolean overflowed;

        /** Whether it may have lost its place, while there was no order to keep. */
        boolean displaced;

        Moment notBefore = Moment.LONG_AGO;

        /** When it is surely ready again, or null if it is known to be. */
        Moment readyBy;

        int mostDeliveries;
        int delayedFailures;
        int delayedReturns;

        Item(KeyedMessage message, Moment expiry) {
            this.message = message;
            this.expiry = expiry;
        }

        @Override
        public String toString() {
            return message.toString();
        }
    }

    private final String name;
    private final KeyedPlan plan;
    private final Map<Integer, Item> items = new LinkedHashMap<>();

    /** The dead letters that are owed, and whether each was rejected. */
    private final Map<Integer, Boolean> dying = new TreeMap<>();

    /** Those that may have died just before they were purged. */
    private final Set<Integer> mayHaveDied = new HashSet<>();

    private KeyedRules rules = KeyedRules.NONE;

    KeyedBacklog(String name, KeyedPlan plan) {
        this.name = name;
        this.plan = plan;
    }

    /** A broker under strain serves what it has found so far. That excuses turns and priorities, and nothing else. */
    public void deliver(int id, boolean strained, Moment now) {
        Item item = items.get(id);
        require(item != null, "%s delivers %d, which is finished, was overtaken or was never stored", name, id);
        require(!item.held, "%s delivers %s, which is out", name, item);
        require(item.notBefore.mayBeDue(now), "%s delivers %s before %s", name, item, item.notBefore);
        require(item.expiry.wallMillis() >= now.wallMillis(), "%s delivers %s, which has expired", name, item);
        requireOrder(item, now);
        require(
                inFlight().getOrDefault(tenantOf(item), 0) < rules.maxInFlight(),
                "%s delivers %s beyond the cap of %s",
                name,
                item,
                rules);
        requireTurn(item, strained, now);
        item.held = true;
        item.readyBy = null;
        item.mostDeliveries++;
    }

    public void mayHaveDelivered(int id) {
        if (items.containsKey(id)) {
            items.get(id).mostDeliveries++;
        }
    }

    public void finish(int id, boolean rejected) {
        items.remove(id);
        if (rejected) {
            dying.put(id, true);
        }
    }

    /** Takes a message back, with the consumer's own delay, or else 0. */
    public void takeBack(int id, boolean failed, long delayMillis, Moment now) {
        Item item = items.get(id);
        item.held = false;
        mayHaveTakenBack(id, failed, delayMillis, now);
        if (delayMillis > 0) {
            item.notBefore = now.plus(delayMillis);
        } else if (backsOff(failed)) {
            item.delayedFailures += failed ? 1 : 0;
            item.notBefore = now.plus(rules.retry().leastMillis(item.delayedFailures, ++item.delayedReturns));
        }
    }

    public void mayHaveTakenBack(int id, boolean failed, long delayMillis, Moment now) {
        Item item = items.get(id);
        if (item == null) {
            return;
        }
        if (delayMillis > 0 || backsOff(failed)) {
            Moment latest =
                    now.plus((delayMillis > 0 ? delayMillis : rules.retry().maxMillis()) + SLACK_MILLIS);
            item.readyBy = item.readyBy == null ? latest : latest.storedAfter(item.readyBy);
        }
        item.displaced |= plan.isTopic()
                && rules.orderBy() == null
                && (delayMillis > 0 || item.mostDeliveries > DELIVERIES_IN_PLACE);
    }

    /** Hears of a dead letter. */
    public void bury(int id, boolean rejected, Moment now) {
        Item item = items.remove(id);
        Boolean owed = dying.remove(id);
        boolean hadCause = owed != null
                ? owed == rejected
                : !rejected && (item != null ? mayBeDead(item, now) : mayHaveDied.remove(id));
        require(hadCause, "%s dead-letters %d without cause, or twice", name, id);
    }

    /** Drops what no consumer holds, or everything. */
    public void drop(boolean heldToo, Moment now) {
        for (Iterator<Item> all = items.values().iterator(); all.hasNext(); ) {
            Item item = all.next();
            if (mayBeDead(item, now)) {
                mayHaveDied.add(item.message.id());
            }
            if (heldToo || !item.held) {
                all.remove();
            }
        }
    }

    /** Checks that the broker was right to tell a get that there is nothing. */
    public void requireNothingFree(Moment now) {
        List<Item> free = deliverable(now, false);
        require(free.isEmpty(), "%s should have delivered one of %s under %s", name, free, rules);
    }

    /** Checks that the broker, whose dead letters have all been seen, has left nothing undone. */
    public void requireAtRest(boolean hasCredit, Moment now) {
        require(
                dying.isEmpty(),
                "%s should have dead-lettered %s, or has let later ones overtake them",
                name,
                dying.keySet());
        for (Item item : items.values()) {
            if (item.readyBy != null && item.readyBy.isDue(now) && item.readyBy.hasElapsed(now)) {
                item.readyBy = null;
            }
        }
        List<Item> free = hasCredit ? deliverable(now, true) : List.of();
        require(free.isEmpty(), "%s rests, and keeps %s from a consumer with credit under %s", name, free, rules);
    }

    public void requireEmpty() {
        require(items.isEmpty() && dying.isEmpty(), "%s has lost %s and %s", name, items.values(), dying.keySet());
    }

    void govern(KeyedRules next) {
        if (!next.equals(rules)) {
            rules = next;
            for (Item item : items.values()) {
                item.passedBy.clear();
                item.delayedFailures = 0;
                item.delayedReturns = 0;
            }
        }
    }

    void add(KeyedMessage message, Moment now) {
        boolean expires = !plan.isTopic() && message.ttlMillis() != Envelope.NO_TTL;
        items.put(message.id(), new Item(message, expires ? now.plus(message.ttlMillis()) : Moment.NEVER));
        if (plan.kind() == KeyedPlan.Kind.SHORT && items.size() > KeyedPlan.MAX_LENGTH) {
            items.values().forEach(item -> item.overflowed = true);
        }
    }

    boolean mayHold(int identity) {
        return items.values().stream().anyMatch(item -> item.message.identity() == identity);
    }

    /** As in the plugin, a key ends with its message's time to live even while that is out. */
    boolean holds(int identity, Moment now) {
        return items.values().stream()
                .anyMatch(item ->
                        item.message.identity() == identity && !mayBeDead(item, now) && !item.expiry.mayBeDue(now));
    }

    /** The plugin's duplicates are dead-lettered as if the queue were full. */
    void turnAway(KeyedMessage message) {
        mayHaveDied.add(message.id());
    }

    void restart() {
        for (Item item : items.values()) {
            item.held = false;
            item.passedBy.clear();
            if (item.readyBy != null) {
                item.readyBy = new Moment(item.readyBy.wallMillis(), item.readyBy.forwardMillis(), Long.MIN_VALUE);
            }
        }
    }

    private void requireOrder(Item item, Moment now) {
        int key = keyOf(item);
        boolean isEarlier = true;
        for (Iterator<Item> all = items.values().iterator(); key != NONE && all.hasNext(); ) {
            Item other = all.next();
            if (other.equals(item)) {
                isEarlier = false;
            } else if (keyOf(other) == key) {
                require(!other.held, "%s delivers %s while %s is out under %s", name, item, other, rules);
                if (isEarlier && !item.displaced && !other.displaced) {
                    require(mayBeDead(other, now), "%s delivers %s before %s under %s", name, item, other, rules);
                    dying.put(other.message.id(), false);
                    all.remove();
                }
            }
        }
    }

    /** Priority comes first. Within it, no fair key is served twice while another waits. */
    private void requireTurn(Item served, boolean strained, Moment now) {
        Set<Item> free = strained ? Set.of() : new HashSet<>(deliverable(now, false));
        for (Item item : items.values()) {
            boolean waits = free.contains(item) && !item.displaced && !served.displaced;
            require(
                    !waits || rankOf(item) <= rankOf(served),
                    "%s delivers %s before the higher %s",
                    name,
                    served,
                    item);
            if (!waits || tenantOf(item) == tenantOf(served)) {
                item.passedBy.clear();
            } else if (rankOf(item) == rankOf(served)) {
                require(
                        item.passedBy.add(tenantOf(served)),
                        "%s gives the key of %s a second turn while %s waits under %s",
                        name,
                        served,
                        item,
                        rules);
            }
        }
    }

    /** Returns the messages that nothing can be holding back. */
    private List<Item> deliverable(Moment now, boolean deathsAreKnown) {
        Set<Integer> taken = new HashSet<>();
        for (Item item : items.values()) {
            if (item.held || item.readyBy != null || item.displaced) {
                taken.add(keyOf(item));
            }
        }
        Map<Integer, Integer> inFlight = inFlight();
        List<Item> free = new ArrayList<>();
        for (Item item : items.values()) {
            if ((keyOf(item) == NONE || taken.add(keyOf(item)))
                    && !item.held
                    && item.readyBy == null
                    && (deathsAreKnown || !mayBeDead(item, now))
                    && inFlight.getOrDefault(tenantOf(item), 0) < rules.maxInFlight()) {
                free.add(item);
            }
        }
        return free;
    }

    private Map<Integer, Integer> inFlight() {
        Map<Integer, Integer> counts = new HashMap<>();
        for (Item item : items.values()) {
            if (item.held) {
                counts.merge(tenantOf(item), 1, Integer::sum);
            }
        }
        return counts;
    }

    private boolean mayBeDead(Item item, Moment now) {
        return !item.held
                && (item.overflowed
                        || item.expiry.mayBeDue(now)
                        || (plan.kind() == KeyedPlan.Kind.QUORUM && item.mostDeliveries > KeyedPlan.DELIVERY_LIMIT));
    }

    private boolean backsOff(boolean failed) {
        return rules.retry() != null && rules.retry().delays(failed);
    }

    private int keyOf(Item item) {
        return item.message.pickedBy(rules.orderBy());
    }

    private int tenantOf(Item item) {
        return item.message.pickedBy(rules.fairBy());
    }

    private int rankOf(Item item) {
        return plan.rankOf(item.message.priority());
    }
}
