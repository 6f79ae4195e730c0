package dev.braidmq.engine.keyed;

import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.paged.PagedCursor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Any number of messages, which leave it by their numbers, lowest first. A few are in memory. The rest are in the paged map
 * as sorted <b>runs</b>, one to a row, so the map is changed once for many messages. Runs may overlap: one is taken into
 * memory whole when its first message is the lowest of all.
 */
final class Line {
    private static final int RUN_LENGTH = 16;

    /** Itself, its name, its list and its place in the cache. */
    private static final int OWN_BYTES = 240;

    final LineName name;

    /** How many messages of its key are leased, in the kinds of line that count that. */
    int leaseCount;

    /** Whether its key is in line elsewhere: an order key with its first message, or a fair key with a turn. */
    boolean isLinedUp;

    boolean hasRow;

    private final Scratch scratch;
    private final List<Filed> inMemory = new ArrayList<>(1);
    private int messageBytes;
    private long storedCount;
    private long firstStored = Long.MAX_VALUE;

    Line(Scratch scratch, LineName name) {
        this.scratch = scratch;
        this.name = name;
    }

    static Line read(Scratch scratch, LineName name, byte[] value) {
        FieldReader in = new FieldReader(ByteBuffer.wrap(value));
        Line line = new Line(scratch, name);
        line.hasRow = true;
        line.leaseCount = in.integer();
        line.isLinedUp = in.flag();
        line.storedCount = in.number();
        line.firstStored = in.number();
        return line;
    }

    long size() {
        return inMemory.size() + storedCount;
    }

    boolean isBlank() {
        return size() == 0 && leaseCount == 0 && !isLinedUp;
    }

    int memoryBytes() {
        return OWN_BYTES + name.key().memoryBytes() + messageBytes;
    }

    void add(Filed message) {
        insert(message);
        if (inMemory.size() > 2 * RUN_LENGTH) {
            storeLastRun();
        }
    }

    @Nullable
    Filed peek() {
        if (storedCount > 0
                && (inMemory.isEmpty() || firstStored < inMemory.get(0).number())) {
            loadFirstRun();
        }
        return inMemory.isEmpty() ? null : inMemory.get(0);
    }

    @Nullable
    Filed poll() {
        Filed first = peek();
        if (first != null) {
            inMemory.remove(0);
            resize(-first.memoryBytes());
        }
        return first;
    }

    /** Returns up to so many of its first messages, and leaves them where they are. Where runs overlap it is only a guess. */
    List<Filed> first(int count) {
        List<Filed> found = new ArrayList<>(inMemory);
        if (storedCount > 0
                && (found.size() < count || firstStored < found.get(count - 1).number())) {
            for (PagedCursor runs = runs(); found.size() - inMemory.size() < count && runs.next(); ) {
                found.addAll(decode(runs.value()));
            }
            found.sort(Comparator.comparingLong(Filed::number));
        }
        return found.subList(0, Math.min(count, found.size()));
    }

    /** Puts all of it in the paged map. */
    void store() {
        while (!inMemory.isEmpty()) {
            storeLastRun();
        }
        scratch.put(
                name.area(),
                name.row(),
                scratch.newValue()
                        .number(leaseCount)
                        .flag(isLinedUp)
                        .number(storedCount)
                        .number(firstStored));
        name.area().storedLineCount += hasRow ? 0 : 1;
        hasRow = true;
    }

    private void insert(Filed message) {
        int at = inMemory.size();
        while (at > 0 && inMemory.get(at - 1).number() > message.number()) {
            at--;
        }
        inMemory.add(at, message);
        resize(message.memoryBytes());
    }

    private void storeLastRun() {
        List<Filed> run = inMemory.subList(Math.max(0, inMemory.size() - RUN_LENGTH), inMemory.size());
        FieldWriter value = scratch.newValue().number(run.size());
        for (Filed message : run) {
            message.writeTo(value);
            resize(-message.memoryBytes());
        }
        scratch.put(name.area(), name.rowOfRun(run.get(0).number()), value);
        storedCount += run.size();
        firstStored = Math.min(firstStored, run.get(0).number());
        run.clear();
    }

    private void loadFirstRun() {
        PagedCursor runs = runs();
        Invariants.require(runs.next(), "a line has the runs that it counts", name::toString);
        byte[] row = runs.key();
        List<Filed> run = decode(runs.value());
        storedCount -= run.size();
        firstStored = storedCount > 0 && runs.next()
                ? ByteBuffer.wrap(runs.key()).getLong(runs.key().length - Long.BYTES)
                : Long.MAX_VALUE;
        scratch.remove(name.area(), row);
        run.forEach(this::insert);
        if (inMemory.size() > 3 * RUN_LENGTH) {
            storeLastRun();
        }
    }

    private PagedCursor runs() {
        return scratch.rows(name.rowOfRun(firstStored), name.rowOfRun(Long.MAX_VALUE));
    }

    private static List<Filed> decode(byte[] run) {
        return new FieldReader(ByteBuffer.wrap(run)).list(Filed::read);
    }

    private void resize(int changeBytes) {
        messageBytes += changeBytes;
        scratch.resized(changeBytes);
    }
}
