package dev.braidmq.engine.damage;

import dev.braidmq.engine.keyspace.DamagedValues;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Page;
import dev.braidmq.store.index.Sequence;

/** A place that held something damaged when it was found. It may have let go of it since. */
sealed interface Holder {
    /** An entry whose blob is damaged, or links to one that is. */
    record OfEntry(Sequence sequence, long offset, Entry entry) implements Holder {}

    record OfPage(Sequence sequence, Page.Stored page) implements Holder {
        /** A checkpoint that could read the page may have put another in its place. */
        OffsetSet keptOffsets() {
            OffsetSet kept = sequence.keptIn(page);
            return kept.isEmpty() || sequence.pageOf(kept.nextPresent(0)).equals(page) ? kept : new OffsetSet();
        }
    }

    record OfKey(DamagedValues.Place place) implements Holder {}
}
