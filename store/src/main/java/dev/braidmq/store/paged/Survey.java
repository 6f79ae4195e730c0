package dev.braidmq.store.paged;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads ranges of a {@link PagedMap} around some damaged pages, in slices, while the map changes. A visitor also hears of each
 * change to what it has seen, so whatever it adds up is true of the moment at which the survey ends. Nothing can change what a
 * damaged page holds. Owned by the engine thread.
 */
public final class Survey {
    /** It may be called in the middle of a change, so it must not use the map. */
    public interface Visitor {
        /** Hears of an entry that is there, with a sign of 1, or that is no longer there, with -1. */
        void visit(byte[] key, byte[] value, int sign);
    }

    /** The damaged pages that it has met besides its own. What it has added up is of no use if there are any. */
    final List<UnreadablePageException> met = new ArrayList<>();

    /** Whether a part of a range has been removed unread. */
    boolean isStale;

    private final PagedMap map;
    private final NavigableMap<byte[], UnreadablePageException> pages = new TreeMap<>(Node::compare);
    private final NavigableMap<byte[], Source> sources = new TreeMap<>(Node::compare);
    private final List<Source> unread = new ArrayList<>();

    Survey(PagedMap map, Collection<UnreadablePageException> damaged) {
        this.map = map;
        damaged.forEach(page -> pages.put(page.from(), page));
    }

    /** Returns the damaged page that a key belongs in, if it does in one. */
    public @Nullable UnreadablePageException pageOf(byte[] key) {
        Map.Entry<byte[], UnreadablePageException> below = pages.floorEntry(key);
        return below != null && Node.isBelow(key, below.getValue().to()) ? below.getValue() : null;
    }

    public boolean isDamaged(byte[] key) {
        return pageOf(key) != null;
    }

    /** Returns the damaged pages that have a part of a range. */
    public List<UnreadablePageException> pagesIn(byte[] from, byte[] to) {
        return pages.subMap(Objects.requireNonNullElse(pages.floorKey(from), from), to).values().stream()
                .filter(page -> page.overlaps(from, to))
                .toList();
    }

    /** Has a range read, which overlaps no other. Without a visitor, that only finds any more damage in it. */
    public void read(byte[] from, byte[] to, @Nullable Visitor visitor) {
        Source source = new Source(from, to, visitor);
        sources.put(from, source);
        unread.add(source);
    }

    /** Reads for as long as it may, and returns whether it has read all. */
    boolean advance(BooleanSupplier mayGoOn) {
        while (!unread.isEmpty() && unread.get(unread.size() - 1).advance(mayGoOn)) {
            unread.remove(unread.size() - 1);
        }
        return unread.isEmpty();
    }

    void changed(byte[] key, byte @Nullable [] old, byte @Nullable [] value) {
        Map.Entry<byte[], Source> below = sources.floorEntry(key);
        Visitor visitor = below != null && below.getValue().hasPassed(key) ? below.getValue().visitor : null;
        if (visitor != null && old != null) {
            visitor.visit(key, old, -1);
        }
        if (visitor != null && value != null) {
            visitor.visit(key, value, 1);
        }
    }

    /** A range that goes whole belonged to something that is gone, and its visitor is not told. */
    void removed(byte[] from, byte @Nullable [] to) {
        for (Source source : sources.values()) {
            boolean overlaps = Node.isBelow(from, source.to) && Node.isBelow(source.from, to);
            boolean isWhole = Node.compare(from, source.from) <= 0 && (to == null || Node.compare(source.to, to) <= 0);
            isStale |= overlaps && !isWhole && source.visitor != null;
        }
    }

    private final class Source {
        final byte[] from;
        final byte[] to;
        final @Nullable Visitor visitor;

        // What it has yet to read. It ends where the entries did when it began, so that no writer can outrun it.
        private byte[] next;
        private byte[] end;
        private boolean hasBegun;

        Source(byte[] from, byte[] to, @Nullable Visitor visitor) {
            this.from = from;
            this.to = to;
            this.visitor = visitor;
            this.next = from;
            this.end = to;
        }

        boolean hasPassed(byte[] key) {
            return Node.isBelow(key, to) && (Node.isBelow(key, next) || !Node.isBelow(key, end));
        }

        boolean advance(BooleanSupplier mayGoOn) {
            if (!hasBegun) {
                end = findEnd();
                hasBegun = true;
            }
            while (Node.isBelow(next, end)) {
                try {
                    for (PagedCursor cursor = map.ascending(next, end); cursor.next(); ) {
                        next = PagedCursor.justAbove(cursor.key());
                        if (visitor != null) {
                            visitor.visit(cursor.key(), cursor.value(), 1);
                        }
                        if (!mayGoOn.getAsBoolean()) {
                            return false;
                        }
                    }
                    next = end;
                } catch (UnreadablePageException page) {
                    passOver(page);
                    next = page.toWithin(end);
                }
            }
            return true;
        }

        private byte[] findEnd() {
            try {
                PagedCursor last = map.descending(from, to);
                return last.next() ? PagedCursor.justAbove(last.key()) : from;
            } catch (UnreadablePageException page) {
                passOver(page);
                return page.toWithin(to);
            }
        }

        private void passOver(UnreadablePageException page) {
            if (!page.isDamage()) {
                throw page;
            } else if (!page.isSameAs(pages.get(page.from()))) {
                met.add(page);
            }
        }
    }
}
