package dev.braidmq.engine.keyed;

import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.store.index.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Order by key for a reader that leases a topic's messages in batches. Its owner files the unfinished ones in the order of
 * their arrival. A key's oldest may go while none of the key's is leased, and others of the key may follow it in the same batch.
 *
 * <p>It is an index in the {@link Scratch}, and its owner's {@link States} are the truth. Any call may throw
 * {@link UnreadablePageException}, after which the owner calls {@link #dropAll} and starts again. Volatile.
 */
public final class KeyOrder {
    /** What to {@link #peek} at for a message of whichever partition. */
    public static final int ANY_LANE = -1;

    /** Where a message stands. */
    public enum State {
        NEW,
        /** It has been delivered before. It goes alone, so that it takes no others along to the dead letters. */
        RETURNED,
        INVISIBLE,
        FINISHED
    }

    /** Tells where messages stand now. */
    public interface States {
        State of(int lane, long offset);
    }

    /** A message that may go. */
    public record Pick(int lane, long offset, Entry entry) {}

    private final Scratch scratch;
    private final Area area;
    private final States states;
    private final MessagePrefetcher prefetcher;

    /** The partitions that have a message which may go. They take turns. */
    private final BitSet lanes = new BitSet(0);

    private int turn;

    /** The keys that the batch at hand holds and may have more of, and those of them that are to be looked at. */
    private final Set<Key> open = new HashSet<>();

    private final ArrayDeque<Key> following = new ArrayDeque<>(1);

    private @Nullable Filed found;
    private boolean foundIsNew;
    private long lastNumber;
    private long size;

    KeyOrder(Scratch scratch, States states, MessagePrefetcher prefetcher) {
        this.scratch = scratch;
        this.area = scratch.newArea();
        this.states = states;
        this.prefetcher = prefetcher;
    }

    /** Whether it still has all that was filed. */
    public boolean isLive() {
        return scratch.isLive(area);
    }

    public long size() {
        return size;
    }

    /** Files a message that arrived after all the others. */
    public void add(Pick message, byte[] key) {
        Filed filed = new Filed(++lastNumber, message.lane, message.offset, message.entry, Key.of(key), Key.NONE);
        Line waiting = waitingBehind(filed);
        size++;
        if (stateOf(filed) == State.INVISIBLE) {
            hold(filed, waiting);
        } else {
            waiting.add(filed);
            advance(waiting);
            if (open.contains(filed.orderKey())) {
                following.add(filed.orderKey());
            }
        }
        scratch.trim();
    }

    /** Returns the next message for the batch at hand, or null if none is filed or the slice is over. */
    public @Nullable Pick peek(int lane, Slice slice) {
        found = null;
        while (found == null && !slice.isOver()) {
            if (!following.isEmpty()) {
                found = follower(lane);
            } else if (lane == ANY_LANE ? !lanes.isEmpty() : lanes.get(lane)) {
                found = first(lane == ANY_LANE ? laneOnTurn() : lane);
            } else {
                break;
            }
            scratch.trim();
            slice.spend(Slice.LOOK);
        }
        return found == null ? null : new Pick(found.lane(), found.offset(), found.entry());
    }

    /** Whether what {@link #peek} returned can be read now. If not, the task is woken later. */
    public boolean isLoaded() {
        return prefetcher.has(Objects.requireNonNull(found), this::upcoming);
    }

    /** Hears that what {@link #peek} returned holds its key until {@link #leaseEnded}. */
    public void take(boolean mayBeFollowed) {
        Filed message = Objects.requireNonNull(found);
        boolean isFirst = following.isEmpty();
        hold(message, remove(message));
        if (!mayBeFollowed) {
            open.remove(message.orderKey());
            following.removeIf(message.orderKey()::equals);
        } else if (isFirst && foundIsNew) {
            open.add(message.orderKey());
            following.add(message.orderKey());
        }
        scratch.trim();
    }

    /** Hears that what {@link #peek} returned is finished. */
    public void skip() {
        size--;
        advance(remove(Objects.requireNonNull(found)));
        scratch.trim();
    }

    public void endBatch() {
        open.clear();
        following.clear();
        scratch.account();
    }

    /** Hears that a message may have been acknowledged, or have become visible. */
    public void leaseEnded(int lane, long offset) {
        Line leased = scratch.find(nameOf(LineName.Kind.LEASED, Filed.placeOf(lane, offset)));
        if (leased == null) {
            return;
        }
        Filed message = Objects.requireNonNull(leased.poll());
        scratch.close(leased);
        Line waiting = waitingBehind(message);
        waiting.leaseCount--;
        if (stateOf(message) == State.FINISHED) {
            size--;
        } else {
            waiting.add(message);
        }
        advance(waiting);
        scratch.trim();
    }

    public void drop() {
        scratch.drop(area);
        scratch.account();
    }

    /** Drops the index of every reader, after a page could not be read. */
    public void dropAll() {
        scratch.dropAll();
    }

    /** Returns the next message of a key that the batch holds, or clears something out of the way. */
    private @Nullable Filed follower(int lane) {
        Line waiting = scratch.open(new LineName(area, LineName.Kind.WAITING, 0, following.element()));
        Filed next = waiting.peek();
        State state = next == null ? null : stateOf(next);
        if (next != null && state == State.NEW && (lane == ANY_LANE || next.lane() == lane)) {
            return next;
        }
        if (state == State.FINISHED) {
            waiting.poll();
            size--;
        } else {
            following.remove();
        }
        return null;
    }

    /** Returns the oldest message of a partition that is the first of its key, or clears something out of the way. */
    private @Nullable Filed first(int lane) {
        Filed next = Objects.requireNonNull(eligibleIn(lane).peek());
        State state = stateOf(next);
        foundIsNew = state == State.NEW;
        if ((foundIsNew || state == State.RETURNED) && waitingBehind(next).leaseCount == 0) {
            return next;
        }
        Line waiting = remove(next);
        switch (state) {
            case FINISHED -> size--;
            case INVISIBLE -> hold(next, waiting);
            case NEW, RETURNED -> waiting.add(next);
        }
        advance(waiting);
        return null;
    }

    /** Takes a message out of the front of its line, and returns the line of its key. */
    private Line remove(Filed message) {
        Line waiting = waitingBehind(message);
        if (!following.isEmpty()) {
            waiting.poll();
            return waiting;
        }
        Line eligible = eligibleIn(message.lane());
        eligible.poll();
        lanes.set(message.lane(), eligible.size() > 0);
        scratch.close(eligible);
        turn = message.lane() + 1;
        waiting.isLinedUp = false;
        return waiting;
    }

    private void hold(Filed message, Line waiting) {
        scratch.open(nameOf(LineName.Kind.LEASED, message.place())).add(message);
        waiting.leaseCount++;
    }

    /** Lets a key's oldest message go, if nothing holds the key. */
    private void advance(Line waiting) {
        Filed first = waiting.isLinedUp || waiting.leaseCount > 0 ? null : waiting.poll();
        if (first != null) {
            waiting.isLinedUp = true;
            eligibleIn(first.lane()).add(first);
            lanes.set(first.lane());
        }
        scratch.close(waiting);
    }

    private int laneOnTurn() {
        int lane = lanes.nextSetBit(turn);
        return lane < 0 ? lanes.nextSetBit(0) : lane;
    }

    private List<Filed> upcoming(int count) {
        Filed next = Objects.requireNonNull(found);
        List<Filed> messages = new ArrayList<>(waitingBehind(next).first(count / 8));
        if (lanes.get(next.lane())) {
            messages.addAll(eligibleIn(next.lane()).first(count / 8));
        }
        messages.removeIf(message -> stateOf(message) == State.FINISHED);
        return messages;
    }

    private State stateOf(Filed message) {
        return states.of(message.lane(), message.offset());
    }

    private Line waitingBehind(Filed message) {
        return scratch.open(new LineName(area, LineName.Kind.WAITING, 0, message.orderKey()));
    }

    private Line eligibleIn(int lane) {
        return scratch.open(nameOf(LineName.Kind.ELIGIBLE, lane));
    }

    private LineName nameOf(LineName.Kind kind, long number) {
        return new LineName(area, kind, number, Key.NONE);
    }
}
