package dev.braidmq.engine.keyed;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.paged.PageOwner;
import dev.braidmq.store.paged.PagedMap;
import dev.braidmq.store.paged.UnreadablePageException;
import org.jspecify.annotations.Nullable;

/** Owns the range of the paged map that the {@link Scratch} uses, and empties it when an epoch begins. It has no records. */
@Durable
public final class ScratchTable implements DurableState, PageOwner {
    /** The first byte of its rows. */
    static final byte OWNER = (byte) 63;

    final PagedMap map;

    /** How often rows have been lost to damage on this node. */
    private long lossCount;

    public ScratchTable(Index index) {
        this.map = index.paged();
        map.own(OWNER, OWNER, this);
    }

    long lossCount() {
        return lossCount;
    }

    /** Removes all rows, and returns false if a page that it shares with others cannot be read. */
    boolean clear() {
        try {
            if (map.size() > 0) {
                map.removeRange(new byte[] {OWNER}, new byte[] {OWNER + 1});
            }
            return true;
        } catch (UnreadablePageException reported) {
            return false;
        }
    }

    @Override
    public @Nullable String lossIn(byte[] from, byte[] to) {
        return null;
    }

    @Applies
    @Override
    public void dropped(byte[] from, byte[] to) {
        lossCount++;
    }

    @Override
    public void register(RecordTypes types) {}

    @Override
    public void snapshot(Snapshot changes) {}

    @Applies
    @Override
    public void startEpoch() {
        clear();
    }
}
