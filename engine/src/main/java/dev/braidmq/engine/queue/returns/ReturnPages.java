package dev.braidmq.engine.queue.returns;

import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.paged.PagedCursor;
import dev.braidmq.store.paged.PagedMap;
import dev.braidmq.store.paged.UnreadablePageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One lane's entries in the paged map: each message's count of returns and amendment by its offset, and each deferred message by when it is
 * due. They are {@link ExpendableRows}.
 */
@Durable
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is allocated here.
final class ReturnPages {
    private static final byte FIRST_BYTE = 40;

    private static final byte COUNTS = 0;
    private static final byte DUE_TIMES = 1;
    private static final byte END = 2;

    private static final int PREFIX_BYTES = 1 + Long.BYTES + 1;
    private static final int COUNT_BYTES = 2 * Integer.BYTES;

    private final PagedMap map;
    private final ExpendableRows rows;
    private final long sequenceId;

    ReturnPages(PagedMap map, long sequenceId) {
        this.map = map;
        this.rows = new ExpendableRows(map);
        this.sequenceId = sequenceId;
    }

    @Nullable
    ReturnCount count(long offset) {
        ByteBuffer in = rows.get(countKey(offset));
        return in == null ? null : new ReturnCount(in.getInt(), in.getInt());
    }

    Amendment amendment(long offset) {
        ByteBuffer value = rows.get(countKey(offset));
        return value == null || value.limit() == COUNT_BYTES
                ? Amendment.NONE
                : Amendment.read(new FieldReader(value, COUNT_BYTES, value.limit()));
    }

    /** Returns so many at most of the deferred messages that are due, or null unless all their times can be had. */
    @Nullable
    Due due(OffsetSet deferred, long nowMillis, int maxCount) {
        byte[] from = prefix(DUE_TIMES, 0).array();
        byte[] to = prefix(END, 0).array();
        OffsetSet offsets = new OffsetSet();
        long bodyBytes = 0;
        try {
            if (map.count(from, to) < deferred.size()) {
                return null;
            }
            PagedCursor entries = map.ascending(from, to);
            for (int looked = 0; entries.next(); looked++) {
                Filed filed = filedAs(entries.key());
                long offset = filed.offset();
                if (filed.dueMillis() > nowMillis || looked == maxCount) {
                    return new Due(offsets, bodyBytes, filed.dueMillis(), offset);
                }
                // A message that was removed while it waited has left its entry.
                if (deferred.contains(offset) && !offsets.contains(offset)) {
                    offsets.add(offset);
                    bodyBytes += ByteBuffer.wrap(entries.value()).getInt();
                }
            }
        } catch (UnreadablePageException reported) {
            return null;
        }
        return null;
    }

    @Nullable
    Filed firstFiled(Filed from) throws IOException {
        try {
            PagedCursor entries = map.ascending(
                    dueKey(from.dueMillis(), from.offset()), prefix(END, 0).array());
            return entries.next() ? filedAs(entries.key()) : null;
        } catch (UnreadablePageException e) {
            throw e.getCause();
        }
    }

    /** It keeps the message's amendment. */
    @Applies
    void putCount(long offset, ReturnCount count) {
        putAmended(offset, count, amendment(offset));
    }

    @Applies
    void putAmended(long offset, ReturnCount count, Amendment amendment) {
        ByteBuffer more = amendment.equals(Amendment.NONE)
                ? ByteBuffer.allocate(0)
                : amendment.writeTo(new FieldWriter()).written();
        ByteBuffer value = ByteBuffer.allocate(COUNT_BYTES + more.remaining());
        value.putInt(count.total()).putInt(count.excused()).put(more);
        rows.put(countKey(offset), value.array());
    }

    @Applies
    void putDue(long dueMillis, long offset, int bodyBytes) {
        rows.put(
                dueKey(dueMillis, offset),
                ByteBuffer.allocate(Integer.BYTES).putInt(bodyBytes).array());
    }

    @Applies
    void removeCounts(long fromOffset, long toOffset) {
        if (toOffset - fromOffset > 1) {
            rows.removeRange(countKey(fromOffset), countKey(toOffset));
        } else {
            rows.remove(countKey(fromOffset));
        }
    }

    @Applies
    void removeDueBefore(long dueMillis, long offset) {
        rows.removeRange(prefix(DUE_TIMES, 0).array(), dueKey(dueMillis, offset));
    }

    private static Filed filedAs(byte[] dueKey) {
        ByteBuffer in = ByteBuffer.wrap(dueKey).position(PREFIX_BYTES);
        return new Filed(in.getLong(), in.getLong());
    }

    private byte[] countKey(long offset) {
        return prefix(COUNTS, Long.BYTES).putLong(offset).array();
    }

    private byte[] dueKey(long dueMillis, long offset) {
        return prefix(DUE_TIMES, 2 * Long.BYTES)
                .putLong(dueMillis)
                .putLong(offset)
                .array();
    }

    private ByteBuffer prefix(byte table, int moreBytes) {
        return ByteBuffer.allocate(PREFIX_BYTES + moreBytes)
                .put(FIRST_BYTE)
                .putLong(sequenceId)
                .put(table);
    }
}
