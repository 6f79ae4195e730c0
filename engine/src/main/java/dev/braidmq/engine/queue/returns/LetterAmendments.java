package dev.braidmq.engine.queue.returns;

import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.paged.PagedMap;

/** The amendments of a queue's pending dead letters, which wait in the paged map until the letters are read and sent. */
@Durable
public final class LetterAmendments {
    private final ReturnPages pages;

    public LetterAmendments(PagedMap map, long sequenceId) {
        this.pages = new ReturnPages(map, sequenceId);
    }

    public Amendment of(long offset) {
        return pages.amendment(offset);
    }

    @Applies
    public void put(long offset, Amendment amendment) {
        pages.putAmended(offset, ReturnCount.NEVER, amendment);
    }

    @Applies
    public void forget(long fromOffset, long toOffset) {
        pages.removeCounts(fromOffset, toOffset);
    }
}
