package dev.braidmq.engine;

import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Format 1 marked a rejected message in its own lane until it was dead-lettered. This makes pending dead letters of the
 * few that a format 1 broker stopped with. It runs before any client is served, so it may wait for the disk.
 */
final class Format1Rejections {
    private static final Logger LOG = LoggerFactory.getLogger(Format1Rejections.class);

    private Format1Rejections() {}

    static void takeOver(Core core, Cursor cursor) {
        try {
            for (long offset = cursor.firstRejected(); offset >= 0; offset = cursor.firstRejected()) {
                core.store.boundary();
                SequenceReader reader = core.store.reader(cursor.sequence, () -> {});
                Entry entry = reader.entryNow(offset);
                // Format 1 sent every rejection that found no dead-letter exchange to a dead queue.
                core.deadLettering.die(cursor.queue, entry, DeadLettering.Cause.GIVEN_UP);
                core.record(new CursorChanges.Buried(cursor, offset, entry.bodyBytes()));
            }
        } catch (IOException e) {
            // The store has reported it. They stay where they are, and the next start tries again.
            LOG.debug("Rejected messages cannot be read", e);
        }
    }
}
