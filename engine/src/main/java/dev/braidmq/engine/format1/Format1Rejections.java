package dev.braidmq.engine.format1;

import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.CursorChanges;
import dev.braidmq.engine.queue.DeadLetterHandler;
import dev.braidmq.engine.queue.DeathCause;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.Store;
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

    static void takeOver(Cursor cursor, Recorder recorder, Store store, DeadLetterHandler deadLetters) {
        try {
            for (long offset = cursor.firstRejected(); offset >= 0; offset = cursor.firstRejected()) {
                recorder.boundary();
                SequenceReader reader = store.reader(cursor.sequence(), () -> {});
                Entry entry = reader.entryNow(offset);
                // Format 1 sent every rejection that found no dead-letter exchange to a dead queue.
                deadLetters.die(cursor, offset, entry, DeathCause.GIVEN_UP);
                recorder.record(new CursorChanges.Buried(cursor, offset, entry.bodyBytes()));
            }
        } catch (IOException e) {
            // The store has reported it. They stay where they are, and the next start tries again.
            LOG.debug("Rejected messages cannot be read", e);
        }
    }
}
