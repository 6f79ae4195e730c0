package dev.braidmq.engine.keyed;

import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.store.paged.PagedCursor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a queue that have been filed under their keys. Each is in one {@link Line}. An order key lets its oldest
 * message into the {@link Rotation} while none of its messages is leased, and the next only when that one has been settled.
 *
 * <p>The cursors say what state a message is in. One that leaves the queue while it is ready stays here, <b>stale</b>, until
 * it comes to the front of its line.
 */
final class KeyedBacklog {
    final Area area;
    final Rotation rotation;

    private final Scratch scratch;
    private final Queue queue;

    /** The fair keys at their limit, if they can hold the first message of an order key that goes on under another. */
    private final @Nullable Set<Key> limited;

    private long size;
    private long leaseCount;
    private long deferredCount;
    private long goneCount;
    private long damagedCount;
    private long staleCount;

    KeyedBacklog(Scratch scratch, Queue queue, Ordering ordering) {
        this.scratch = scratch;
        this.queue = queue;
        this.area = scratch.newArea();
        this.rotation = new Rotation(scratch, area, queue, ordering);
        this.limited = rotation.hasLimit() && ordering.orderBy() != null ? new LinkedHashSet<>() : null;
    }

    long size() {
        return size;
    }

    long leaseCount() {
        return leaseCount;
    }

    long damagedCount() {
        return damagedCount;
    }

    /** Files a message that arrived after all the others. */
    void add(Filed message, boolean isLeased) {
        size++;
        Line waiting = waitingBehind(message);
        if (isLeased) {
            lease(message, waiting);
        } else if (waiting == null) {
            offer(message);
        } else if (waiting.isBlank()) {
            waiting.isLinedUp = true;
            offer(message);
        } else {
            waiting.add(message);
        }
    }

    /** Whether {@link #peek} has anything to look at. */
    boolean hasCandidates() {
        return goneCount > 0 || rotation.hasTurns();
    }

    /** Returns the next message, or null when it has had to clear something out of the way instead. */
    @Nullable
    Filed peek() {
        if (goneCount > 0) {
            goneCount--;
            discard(takeFirst(LineName.Kind.GONE, 0));
            return null;
        }
        Filed next = rotation.peek();
        if (next != null && !isReady(next)) {
            rotation.remove(next);
            discard(next);
            return null;
        }
        Line waiting = next == null ? null : waitingBehind(next);
        if (next != null && waiting != null && waiting.leaseCount > 0) {
            // A later message of its key went out before the queue had this order.
            rotation.remove(next);
            waiting.isLinedUp = false;
            waiting.add(next);
            return null;
        }
        return next;
    }

    /** Hears that what {@link #peek} returned is now leased. */
    void served(Filed next) {
        rotation.takeTurn(next);
        Line waiting = waitingBehind(next);
        if (waiting != null) {
            waiting.isLinedUp = false;
        }
        lease(next, waiting);
    }

    /** Sets aside what {@link #peek} returned. */
    void setAside(Filed next) {
        rotation.remove(next);
        line(LineName.Kind.DAMAGED, 0).add(next);
        damagedCount++;
    }

    /** Brings back one message that was set aside. */
    void retryDamaged() {
        damagedCount--;
        offer(takeFirst(LineName.Kind.DAMAGED, 0));
    }

    /** Follows a change to a leased or deferred message. Returns false if it has none at that place. */
    boolean update(long place) {
        Line leased = leaseCount == 0 ? null : scratch.find(nameOf(LineName.Kind.LEASED, place));
        if (leased != null) {
            endLease(takeFirst(leased));
            return true;
        }
        Line deferred = deferredCount == 0 ? null : scratch.find(nameOf(LineName.Kind.DEFERRED, place));
        if (deferred != null) {
            deferredCount--;
            offer(takeFirst(deferred));
        }
        return deferred != null;
    }

    /** Returns the places of up to so many deferred messages that hold their keys, in a lane below an offset. */
    List<Long> deferredBelow(int lane, long offset, int most) {
        List<Long> places = new ArrayList<>();
        PagedCursor rows = scratch.rows(
                nameOf(LineName.Kind.DEFERRED, Filed.placeOf(lane, 0)).row(),
                nameOf(LineName.Kind.DEFERRED, Filed.placeOf(lane, offset)).row());
        while (deferredCount > 0 && places.size() < most && rows.next()) {
            Long place = LineName.ofRow(area, rows.key()).number();
            if (places.isEmpty() || !places.get(places.size() - 1).equals(place)) {
                places.add(place);
            }
        }
        return places;
    }

    /** Hears that up to so many of its ready messages have left the queue. */
    void countStale(long count) {
        staleCount = Math.min(size, staleCount + count);
    }

    long staleCount() {
        return staleCount;
    }

    /** Returns the fair keys whose stale messages might not come to the front by themselves. */
    Collection<Key> keysToTidy() {
        return limited != null ? limited : List.of();
    }

    /** Discards the stale messages that are a fair key's oldest, and returns whether there was any. */
    boolean tidy(Key fairKey) {
        boolean found = false;
        for (Filed oldest : rotation.oldestOf(fairKey)) {
            // Discarding one may have put an older message in front of the next.
            if (!found && !isReady(oldest)) {
                rotation.remove(oldest);
                discard(oldest);
                found = true;
            }
        }
        return found;
    }

    /** Returns about so many of the ready messages that are likely to go next. */
    List<Filed> upcoming(int count) {
        List<Filed> firsts = rotation.upcoming(count);
        List<Filed> all = new ArrayList<>(firsts);
        // With many keys at work, what is read for one must not push out what was read for the others.
        int depth = (int) Math.min(count / firsts.size(), 8L * count / (leaseCount + firsts.size()));
        for (int i = 0; depth > 0 && i < firsts.size(); i++) {
            Line waiting = waitingBehind(firsts.get(i));
            if (waiting != null) {
                all.addAll(waiting.first(depth));
            }
        }
        all.removeIf(message -> !isReady(message));
        return all;
    }

    boolean isReady(Filed message) {
        return !queue.cursor(message.lane()).isTaken(message.offset());
    }

    boolean isDeferred(Filed message) {
        return queue.cursor(message.lane()).isDeferred(message.offset());
    }

    private void lease(Filed message, @Nullable Line waiting) {
        line(LineName.Kind.LEASED, message.place()).add(message);
        leaseCount++;
        if (waiting != null) {
            waiting.leaseCount++;
        }
        if (rotation.leased(message.fairKey()) && limited != null) {
            limited.add(message.fairKey());
        }
    }

    private void endLease(Filed message) {
        leaseCount--;
        if (!rotation.leaseEnded(message.fairKey()) && limited != null) {
            limited.remove(message.fairKey());
        }
        Line waiting = waitingBehind(message);
        if (!isReady(message) && !isDeferred(message)) {
            size--;
        } else if (waiting != null) {
            waiting.add(message);
        } else {
            offer(message);
        }
        if (waiting != null) {
            waiting.leaseCount--;
            advance(waiting);
        }
    }

    /** Lines up a message that no other of its key is ahead of. */
    private void offer(Filed message) {
        if (isReady(message)) {
            rotation.add(message);
        } else if (isDeferred(message)) {
            Line deferred = line(LineName.Kind.DEFERRED, message.place());
            deferred.add(message);
            // Only rows can be searched by their places.
            deferred.store();
            deferredCount++;
        } else {
            line(LineName.Kind.GONE, 0).add(message);
            goneCount++;
        }
    }

    private void discard(Filed first) {
        size--;
        staleCount = Math.max(0, staleCount - 1);
        Line waiting = waitingBehind(first);
        if (waiting != null) {
            waiting.isLinedUp = false;
            advance(waiting);
        }
    }

    private void advance(Line waiting) {
        Filed first = waiting.isLinedUp || waiting.leaseCount > 0 ? null : waiting.poll();
        if (first != null) {
            waiting.isLinedUp = true;
            offer(first);
        }
        scratch.close(waiting);
    }

    private @Nullable Line waitingBehind(Filed message) {
        return message.orderKey().isNone()
                ? null
                : scratch.open(new LineName(area, LineName.Kind.WAITING, 0, message.orderKey()));
    }

    private Filed takeFirst(LineName.Kind kind, long number) {
        return takeFirst(line(kind, number));
    }

    private Filed takeFirst(Line line) {
        Filed first = Objects.requireNonNull(line.poll());
        scratch.close(line);
        return first;
    }

    private Line line(LineName.Kind kind, long number) {
        return scratch.open(nameOf(kind, number));
    }

    private LineName nameOf(LineName.Kind kind, long number) {
        return new LineName(area, kind, number, Key.NONE);
    }
}
