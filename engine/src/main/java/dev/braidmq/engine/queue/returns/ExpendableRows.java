package dev.braidmq.engine.queue.returns;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.paged.PagedMap;
import dev.braidmq.store.paged.UnreadablePageException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Rows of the paged map that no message depends on. A page that cannot be read fails nothing: what was to be written there is
 * left out, and what was to be read is missing. The map reports the page, and drops it if it is damaged and nobody else needs it.
 */
@Durable
public final class ExpendableRows {
    private final PagedMap map;

    public ExpendableRows(PagedMap map) {
        this.map = map;
    }

    public @Nullable ByteBuffer get(byte[] key) {
        try {
            byte[] value = map.get(key);
            return value == null ? null : ByteBuffer.wrap(value);
        } catch (UnreadablePageException reported) {
            return null;
        }
    }

    @Applies
    public void put(byte[] key, byte[] value) {
        try {
            map.put(key, value);
        } catch (UnreadablePageException reported) {
            // Whoever reads it finds it missing.
        }
    }

    /** Returns the value that it removes. */
    @Applies
    public @Nullable ByteBuffer remove(byte[] key) {
        try {
            byte[] value = map.remove(key);
            return value == null ? null : ByteBuffer.wrap(value);
        } catch (UnreadablePageException reported) {
            // It goes when the page is given up.
            return null;
        }
    }

    /** Leaves out the pages that cannot be read. */
    @Applies
    public void removeRange(byte[] from, byte[] to) {
        try {
            map.removeRange(from, to);
        } catch (UnreadablePageException page) {
            byte[] pageEnd = page.to();
            if (isBetween(from, page.from(), to)) {
                removeRange(from, page.from());
            }
            if (pageEnd != null && isBetween(from, pageEnd, to)) {
                removeRange(pageEnd, to);
            }
        }
    }

    private static boolean isBetween(byte[] low, byte[] key, byte[] high) {
        return Arrays.compareUnsigned(low, key) < 0 && Arrays.compareUnsigned(key, high) < 0;
    }
}
