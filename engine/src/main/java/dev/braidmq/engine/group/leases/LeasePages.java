package dev.braidmq.engine.group.leases;

import dev.braidmq.engine.queue.returns.ExpendableRows;
import dev.braidmq.engine.queue.returns.Filed;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.paged.PagedCursor;
import dev.braidmq.store.paged.PagedMap;
import dev.braidmq.store.paged.UnreadablePageException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one group's leases in one partition: each lease by its offset, and again by its end.
 *
 * <pre>
 * by offset  u8 64; u64 id of the group's leases; u16 partition; u8 0; u64 offset  ->  u64 pop time; u64 end; u32 attempts
 * by end     the same; u8 1; u64 end; u64 offset                                   ->  nothing
 * </pre>
 */
@Durable
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is allocated here.
final class LeasePages {
    private static final byte FIRST_BYTE = 64;
    private static final byte BY_OFFSET = 0;
    private static final byte BY_END = 1;
    private static final byte END = 2;
    private static final int PREFIX_BYTES = 1 + Long.BYTES + Character.BYTES + 1;

    private final PagedMap map;
    private final ExpendableRows rows;
    private final long id;
    private final char lane;

    LeasePages(PagedMap map, long id, int lane) {
        this.map = map;
        this.rows = new ExpendableRows(map);
        this.id = id;
        this.lane = (char) lane;
    }

    @Nullable
    PopLease get(long offset) {
        return leaseIn(rows.get(offsetKey(offset)));
    }

    /** Returns the first lease to end at or after a place. It throws for a page that cannot be read. */
    @Nullable
    Filed firstEnding(Filed from) {
        PagedCursor found = map.ascending(endKey(from.dueMillis(), from.offset()), start(END));
        if (!found.next()) {
            return null;
        }
        ByteBuffer in = ByteBuffer.wrap(found.key()).position(PREFIX_BYTES);
        return new Filed(in.getLong(), in.getLong());
    }

    /** Returns how many leases have ended by a time, or 0 if that cannot be read. */
    long endedCount(long nowMillis) {
        return Math.max(0, count(start(BY_END), endKey(nowMillis + 1, 0)));
    }

    /** Whether it has both rows of so many leases, and no others. */
    boolean holds(long leaseCount) {
        return count(start(BY_OFFSET), start(BY_END)) == leaseCount && count(start(BY_END), start(END)) == leaseCount;
    }

    @Applies
    void put(long offset, PopLease lease) {
        ByteBuffer value = ByteBuffer.allocate(2 * Long.BYTES + Integer.BYTES)
                .putLong(lease.popMillis())
                .putLong(lease.untilMillis())
                .putInt(lease.attempts());
        rows.put(offsetKey(offset), value.array());
        rows.put(endKey(lease.untilMillis(), offset), new byte[0]);
    }

    @Applies
    void remove(long offset) {
        PopLease former = leaseIn(rows.remove(offsetKey(offset)));
        if (former != null) {
            rows.remove(endKey(former.untilMillis(), offset));
        }
    }

    @Applies
    void clear() {
        rows.removeRange(start(BY_OFFSET), start(END));
    }

    private long count(byte[] from, byte[] to) {
        try {
            return map.count(from, to);
        } catch (UnreadablePageException reported) {
            return -1;
        }
    }

    private static @Nullable PopLease leaseIn(@Nullable ByteBuffer value) {
        return value == null ? null : new PopLease(value.getLong(), value.getLong(), value.getInt());
    }

    private byte[] offsetKey(long offset) {
        return prefix(BY_OFFSET, Long.BYTES).putLong(offset).array();
    }

    private byte[] endKey(long untilMillis, long offset) {
        return prefix(BY_END, 2 * Long.BYTES)
                .putLong(untilMillis)
                .putLong(offset)
                .array();
    }

    private byte[] start(byte table) {
        return prefix(table, 0).array();
    }

    private ByteBuffer prefix(byte table, int moreBytes) {
        return ByteBuffer.allocate(PREFIX_BYTES + moreBytes)
                .put(FIRST_BYTE)
                .putLong(id)
                .putChar(lane)
                .put(table);
    }
}
