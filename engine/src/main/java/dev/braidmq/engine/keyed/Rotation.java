package dev.braidmq.engine.keyed;

import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.value.Address;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The messages that their order keys let go, and which of them is next: the highest priority, within that the fair key
 * whose turn it is, and of that key the oldest. A key takes a new ticket after each turn, as a new key does, so neither
 * waits for more than one round. Without {@code fair-by} all messages have one key.
 */
final class Rotation {
    private final Scratch scratch;
    private final Area area;
    private final Queue queue;
    private final long maxInFlight;

    /** The priorities at which any key has a turn. */
    private final BitSet priorities = new BitSet(0);

    private long lastTicket;

    Rotation(Scratch scratch, Area area, Queue queue, Ordering ordering) {
        this.scratch = scratch;
        this.area = area;
        this.queue = queue;
        this.maxInFlight = ordering.fairBy() == null ? QueueSettings.NONE : ordering.fairMaxInFlight();
    }

    boolean hasLimit() {
        return maxInFlight != QueueSettings.NONE;
    }

    boolean hasTurns() {
        return !priorities.isEmpty();
    }

    void add(Filed message) {
        Line eligible = eligibleLike(message);
        eligible.add(message);
        if (!eligible.isLinedUp) {
            eligible.isLinedUp = true;
            lineUp(message);
        }
    }

    /** Returns the next message, if {@link #hasTurns}. It returns null when it has had to end a turn instead. */
    @Nullable
    Filed peek() {
        Line turns = topTurns();
        Filed turn = Objects.requireNonNull(turns.peek());
        Line eligible = eligibleLike(turn);
        Line passed = hasLimit() ? scratch.find(passedTurnsOf(turn.fairKey())) : null;
        if (eligible.size() == 0) {
            endTurn(turns, eligible);
            return null;
        }
        if (passed != null && passed.leaseCount >= maxInFlight) {
            passed.add(turn);
            removeTurn(turns);
            return null;
        }
        return eligible.peek();
    }

    /** Removes what {@link #peek} returned, and ends its key's turn. */
    void takeTurn(Filed next) {
        Line eligible = eligibleLike(next);
        eligible.poll();
        endTurn(topTurns(), eligible);
    }

    /** Removes the oldest message of a key and a priority. The key keeps its turn. */
    void remove(Filed oldest) {
        eligibleLike(oldest).poll();
    }

    /** Returns the oldest message of a fair key at each priority. */
    List<Filed> oldestOf(Key fairKey) {
        List<Filed> oldest = new ArrayList<>();
        for (Cursor cursor :
                queue.kind() == Address.Kind.CHANNEL ? queue.cursors().subList(0, 1) : queue.cursors()) {
            Line eligible = scratch.find(eligibleOf(priorityOf(queue, cursor.lane()), fairKey));
            if (eligible != null && eligible.size() > 0) {
                oldest.add(Objects.requireNonNull(eligible.peek()));
            }
        }
        return oldest;
    }

    /** Counts a lease of a fair key, and returns whether that key is at its limit. */
    boolean leased(Key fairKey) {
        return hasLimit() && ++scratch.open(passedTurnsOf(fairKey)).leaseCount >= maxInFlight;
    }

    /** Does the same for a lease that has ended. */
    boolean leaseEnded(Key fairKey) {
        if (!hasLimit()) {
            return false;
        }
        Line passed = scratch.open(passedTurnsOf(fairKey));
        if (--passed.leaseCount >= maxInFlight) {
            return true;
        }
        for (Filed turn = passed.poll(); turn != null; turn = passed.poll()) {
            lineUp(turn);
        }
        scratch.close(passed);
        return false;
    }

    /** Returns about so many of the messages that are likely to go next. */
    List<Filed> upcoming(int count) {
        List<Filed> turns = topTurns().first(count);
        if (turns.size() > count / 4) {
            // Each is a copy of its key's oldest message.
            return turns;
        }
        List<Filed> messages = new ArrayList<>();
        for (Filed turn : turns) {
            messages.addAll(eligibleLike(turn).first(count / turns.size()));
        }
        return messages;
    }

    /** A channel's lanes are partitions, and have no priorities. */
    static int priorityOf(Queue queue, int lane) {
        return queue.kind() == Address.Kind.CHANNEL ? 0 : queue.rankOf(lane);
    }

    private void endTurn(Line turns, Line eligible) {
        Filed following = eligible.peek();
        if (following != null) {
            turns.add(following.asTurn(++lastTicket));
        } else {
            eligible.isLinedUp = false;
            scratch.close(eligible);
        }
        removeTurn(turns);
    }

    private void removeTurn(Line turns) {
        turns.poll();
        if (turns.size() == 0) {
            priorities.clear((int) turns.name.number());
            scratch.close(turns);
        }
    }

    private void lineUp(Filed oldest) {
        int priority = priorityOf(queue, oldest.lane());
        turnsAt(priority).add(oldest.asTurn(++lastTicket));
        priorities.set(priority);
    }

    private Line topTurns() {
        return turnsAt(priorities.length() - 1);
    }

    private Line turnsAt(int priority) {
        return scratch.open(new LineName(area, LineName.Kind.TURNS, priority, Key.NONE));
    }

    private Line eligibleLike(Filed message) {
        return scratch.open(eligibleOf(priorityOf(queue, message.lane()), message.fairKey()));
    }

    private LineName eligibleOf(int priority, Key fairKey) {
        return new LineName(area, LineName.Kind.ELIGIBLE, priority, fairKey);
    }

    private LineName passedTurnsOf(Key fairKey) {
        return new LineName(area, LineName.Kind.PASSED_TURNS, 0, fairKey);
    }
}
