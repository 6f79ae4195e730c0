package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Scan;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The members of a value that is small enough to be in memory whole. */
@Durable
public final class ScanTable<V> extends MemberTable<V> {
    /** Up to so many names are found by looking through them. */
    private static final int MAX_UNINDEXED = 8;

    /** Immutable. One without a value is a hole. */
    public record Slot<V>(Bytes name, @Nullable V held, long serial) {
        public V value() {
            return Objects.requireNonNull(held);
        }
    }

    /** By serial, and never more than half holes. */
    private List<Slot<V>> slots = new ArrayList<>(2);

    private @Nullable Map<Bytes, Slot<V>> index;
    private int size;

    @Override
    public int size() {
        return size;
    }

    @Override
    public @Nullable V get(Bytes name) {
        Slot<V> slot = find(name);
        return slot == null ? null : slot.held;
    }

    @Applies
    @Override
    @Nullable
    V put(Bytes name, V value) {
        Slot<V> old = find(name);
        Slot<V> slot = old == null ? new Slot<>(name, value, ++lastSerial) : new Slot<>(old.name, value, old.serial);
        if (old == null) {
            slots.add(slot);
            size++;
        } else {
            slots.set(countBelow(old.serial), slot);
        }
        if (index != null) {
            index.put(slot.name, slot);
        } else if (size > MAX_UNINDEXED) {
            reindex();
        }
        return old == null ? null : old.held;
    }

    @Applies
    @Override
    @Nullable
    V remove(Bytes name) {
        Slot<V> old = index != null ? index.remove(name) : find(name);
        if (old == null) {
            return null;
        }
        slots.set(countBelow(old.serial), new Slot<>(Bytes.EMPTY, null, old.serial));
        if (2 * --size < slots.size()) {
            slots = all();
            reindex();
        }
        return old.held;
    }

    @Override
    public List<Slot<V>> all() {
        ArrayList<Slot<V>> all = new ArrayList<>(slots);
        if (size < slots.size()) {
            all.removeIf(slot -> slot.held == null);
            all.trimToSize();
        }
        return all;
    }

    @Override
    public Bytes random(RandomGenerator random) {
        while (true) {
            Slot<V> slot = slots.get(random.nextInt(slots.size()));
            if (slot.held != null) {
                return slot.name;
            }
        }
    }

    @Override
    public Scan scan(long cursor, int count) {
        int at = cursor <= 0 ? slots.size() : countBelow(cursor);
        List<Bytes> names = new ArrayList<>();
        while (at > 0 && names.size() < count) {
            Slot<V> slot = slots.get(--at);
            if (slot.held != null) {
                names.add(slot.name);
            }
        }
        Collections.reverse(names);
        return new Scan(names, at == 0 ? 0 : slots.get(at).serial);
    }

    private @Nullable Slot<V> find(Bytes name) {
        if (index != null) {
            return index.get(name);
        }
        for (int i = 0; i < slots.size(); i++) {
            Slot<V> slot = slots.get(i);
            if (slot.held != null && slot.name.equals(name)) {
                return slot;
            }
        }
        return null;
    }

    /** A hash map never shrinks, so it is made anew. */
    @Applies
    private void reindex() {
        Map<Bytes, Slot<V>> made = size > MAX_UNINDEXED ? new HashMap<>(2 * size) : null;
        if (made != null) {
            all().forEach(slot -> made.put(slot.name, slot));
        }
        index = made;
    }

    private int countBelow(long serial) {
        return BinarySearch.countLeading(slots, slot -> slot.serial < serial);
    }
}
