package dev.braidmq.engine.keyed;

import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.WorkPool;
import dev.braidmq.store.Store;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.paged.PagedCursor;
import dev.braidmq.store.paged.PagedMap;
import dev.braidmq.store.paged.UnreadablePageException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link Line}s of all queues: those that were used last in memory, and the rest in the paged map. No record
 * describes them and no other node has them, so any doubt is settled by dropping them.
 *
 * <p>A line that {@link #open} returned is valid until it is closed, or until the next {@link #trim}. Any call may throw
 * {@link UnreadablePageException}, which only {@link #dropAll} mends.
 */
final class Scratch {
    private final ScratchTable table;
    private final PagedMap map;
    private final Store store;
    private final WorkPool memory;
    private final long maxBytes;
    private final Map<LineName, Line> cached = new LinkedHashMap<>(16, 0.75f, true);
    private final FieldWriter fields = new FieldWriter();
    private long cachedBytes;
    private long lastSerial;
    private long dropCount;

    /** The generation whose rows are the oldest that the map may have. */
    private long clearedGeneration;

    Scratch(ScratchTable table, Store store, MemoryBudget budget, long maxBytes) {
        this.table = table;
        this.map = table.map;
        this.store = store;
        this.memory = budget.openPool(maxBytes);
        this.maxBytes = maxBytes;
    }

    /** Removes the rows of earlier generations, and returns false if a damaged page is still in the way. */
    boolean isUsable() {
        if (clearedGeneration != generation() && table.clear()) {
            clearedGeneration = generation();
        }
        return clearedGeneration == generation();
    }

    Area newArea() {
        return new Area(store.end().address(), ++lastSerial, generation());
    }

    boolean isLive(Area area) {
        return !area.isDropped && area.generation == generation();
    }

    /** Returns a line, which is empty if it is new. */
    Line open(LineName name) {
        Line line = find(name);
        return line != null ? line : admit(new Line(this, name));
    }

    @Nullable
    Line find(LineName name) {
        Line line = cached.get(name);
        if (line != null || name.area().storedLineCount == 0) {
            return line;
        }
        byte[] value = map.get(name.row());
        return value == null ? null : admit(Line.read(this, name, value));
    }

    /** Lets go of a line if it says no more than a new one would. */
    void close(Line line) {
        if (line.isBlank()) {
            if (line.hasRow) {
                remove(line.name.area(), line.name.row());
                line.name.area().storedLineCount--;
            }
            cached.remove(line.name);
            cachedBytes -= line.memoryBytes();
        }
    }

    /** Stores the lines that were used longest ago, until the rest fit in memory. */
    void trim() {
        while (cachedBytes > maxBytes) {
            Iterator<Line> eldest = cached.values().iterator();
            Line line = eldest.next();
            if (isLive(line.name.area())) {
                line.store();
            }
            eldest.remove();
            cachedBytes -= line.memoryBytes();
        }
    }

    /** Tells the memory budget what its lines take now. */
    void account() {
        memory.add(cachedBytes - memory.usedBytes());
    }

    /** Drops an area. Its lines leave memory as others need the room. */
    void drop(Area area) {
        try {
            if (isLive(area) && area.rowCount > 0) {
                map.removeRange(area.prefix, PagedMap.after(area.prefix));
            }
        } catch (UnreadablePageException e) {
            dropAll();
        }
        area.isDropped = true;
        isUsable();
    }

    /** Drops every area. */
    void dropAll() {
        dropCount++;
        cached.clear();
        cachedBytes = 0;
        account();
    }

    /** Returns all lines of an area, without changing what is in memory. It is for checks, and changes to them are lost. */
    Collection<Line> linesOf(Area area) {
        Map<LineName, Line> lines = new TreeMap<>();
        cached.values().stream()
                .filter(line -> line.name.area().equals(area))
                .forEach(line -> lines.put(line.name, line));
        for (PagedCursor rows = rows(area.prefix, PagedMap.after(area.prefix)); area.rowCount > 0 && rows.next(); ) {
            lines.computeIfAbsent(LineName.ofRow(area, rows.key()), name -> Line.read(this, name, rows.value()));
        }
        return lines.values();
    }

    void resized(int changeBytes) {
        cachedBytes += changeBytes;
    }

    FieldWriter newValue() {
        return fields.reset();
    }

    void put(Area area, byte[] row, FieldWriter value) {
        byte[] bytes = new byte[value.sizeBytes()];
        value.copyTo(ByteBuffer.wrap(bytes), 0);
        if (map.put(row, bytes) == null) {
            area.rowCount++;
        }
    }

    void remove(Area area, byte[] row) {
        if (map.remove(row) != null) {
            area.rowCount--;
        }
    }

    PagedCursor rows(byte[] from, byte @Nullable [] to) {
        return map.ascending(from, to);
    }

    /** Changes whenever all areas are lost. */
    private long generation() {
        return dropCount + table.lossCount();
    }

    private Line admit(Line line) {
        cached.put(line.name, line);
        cachedBytes += line.memoryBytes();
        return line;
    }
}
