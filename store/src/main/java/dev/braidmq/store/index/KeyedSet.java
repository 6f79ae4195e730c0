package dev.braidmq.store.index;

import java.util.AbstractCollection;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Elements that are found by a key of their own, in the order that they were added. An element costs about 16 bytes and no
 * object, where a LinkedHashMap takes 48 and one, so it holds what there may be millions of.
 *
 * <p>It must not be changed while it is being iterated.
 */
public final class KeyedSet<K, E> extends AbstractCollection<E> {
    /** What an element costs, on average over the table's growth. */
    public static final int ELEMENT_BYTES = 16;

    /** What a set of a few elements costs besides. */
    public static final int OWN_BYTES = 48;

    /** Up to this many are searched one by one. */
    private static final int MAX_UNHASHED = 8;

    /** Clients choose the names, and could make them collide under a hash that they know. No order depends on it. */
    private static final long SEED = new SplittableRandom().nextLong() | 1;

    private static final int[] NO_SLOTS = {};
    private static final Object[] NO_ELEMENTS = {};

    private final Function<E, K> keyOf;

    /** A removed element leaves null until the next rebuild. */
    private @Nullable Object[] elements = NO_ELEMENTS;

    /**
     * An open-addressed table, at most half full. A slot's low bits have an element's position plus one, and the others those of
     * its key's hash, so that a search seldom has to look at another element than the one it wants.
     */
    private int[] slots = NO_SLOTS;

    private int end;
    private int size;

    /** Where to look first, since one message after another asks for the same exchange or queue. */
    private int lastFound;

    /** Whether that followed the one found before it. A broadcast or an import then goes on to the next. */
    private boolean inOrder;

    public KeyedSet(Function<E, K> keyOf) {
        this.keyOf = keyOf;
    }

    /** Makes a set whose elements are their own keys. */
    public static <E> KeyedSet<E, E> ofElements() {
        return new KeyedSet<>(Function.identity());
    }

    public @Nullable E get(K key) {
        if (lastFound < end && has(lastFound, key)) {
            return at(lastFound);
        }
        int next = lastFound + 1;
        int position = inOrder && next < end && has(next, key) ? next : positionOf(key);
        if (position < 0) {
            return null;
        }
        inOrder = position == next;
        lastFound = position;
        return at(position);
    }

    /** Adds an element, unless there is one with its key. */
    @Override
    public boolean add(E element) {
        K key = keyOf.apply(element);
        if (positionOf(key) >= 0) {
            return false;
        }
        if (end == elements.length) {
            rebuild();
        }
        elements[end] = element;
        link(key, end++);
        size++;
        return true;
    }

    /** Removes the element with a key, and returns it. */
    public @Nullable E removeKey(K key) {
        int position = positionOf(key);
        if (position < 0) {
            return null;
        }
        E removed = at(position);
        elements[position] = null;
        if (--size < elements.length / 4) {
            rebuild();
        }
        return removed;
    }

    @Override
    public Object[] toArray() {
        return size == end ? Arrays.copyOf(elements, size) : super.toArray();
    }

    /** Adds the elements to a list, without a copy in between. */
    public void addTo(List<? super E> list) {
        for (int position = 0; position < end; position++) {
            E element = at(position);
            if (element != null) {
                list.add(element);
            }
        }
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public Iterator<E> iterator() {
        return new Iterator<>() {
            private int position;

            @Override
            public boolean hasNext() {
                while (position < end && elements[position] == null) {
                    position++;
                }
                return position < end;
            }

            @Override
            public E next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return Objects.requireNonNull(at(position++));
            }
        };
    }

    private int positionOf(K key) {
        if (slots.length == 0) {
            for (int position = 0; position < end; position++) {
                if (has(position, key)) {
                    return position;
                }
            }
            return -1;
        }
        int hash = hashOf(key);
        int mask = slots.length - 1;
        for (int slot = hash & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
            int position = (slots[slot] & mask) - 1;
            if (((slots[slot] ^ hash) & ~mask) == 0 && has(position, key)) {
                return position;
            }
        }
        return -1;
    }

    private boolean has(int position, K key) {
        E element = at(position);
        return element != null && key.equals(keyOf.apply(element));
    }

    private void link(K key, int position) {
        if (slots.length > 0) {
            int hash = hashOf(key);
            int mask = slots.length - 1;
            int slot = hash & mask;
            // A removed element's slot is used again, or a key that comes and goes would make an ever longer run.
            while (slots[slot] != 0 && elements[(slots[slot] & mask) - 1] != null) {
                slot = (slot + 1) & mask;
            }
            slots[slot] = (hash & ~mask) | (position + 1);
        }
    }

    private int hashOf(K key) {
        long hash = SEED;
        if (key instanceof String text) {
            for (int i = 0; i < text.length(); i++) {
                hash = (hash + text.charAt(i)) * SEED;
            }
        } else {
            hash += key instanceof Long number ? number : key.hashCode();
        }
        hash *= 0x9E3779B97F4A7C15L;
        return (int) (((hash ^ (hash >>> 32)) * 0x9E3779B97F4A7C15L) >>> 32);
    }

    /** Closes the gaps, and leaves room for at least a quarter more. */
    private void rebuild() {
        int wanted = size + size / 4 + 1;
        int slotCount = wanted <= MAX_UNHASHED ? 0 : Integer.highestOneBit(wanted - 1) * 4;
        @Nullable Object[] former = elements;
        elements = new Object[slotCount == 0 ? wanted + wanted % 2 : slotCount / 2];
        slots = slotCount == 0 ? NO_SLOTS : new int[slotCount];
        end = 0;
        for (Object element : former) {
            if (element != null) {
                elements[end] = element;
                link(keyOf.apply(Objects.requireNonNull(at(end))), end++);
            }
        }
    }

    @SuppressWarnings("unchecked") // Only add stores an element.
    private @Nullable E at(int position) {
        return (E) elements[position];
    }
}
