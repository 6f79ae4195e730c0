package dev.braidmq.store.log;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FormatRange;
import dev.braidmq.store.format.NewerRecordException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

/** Verifies and applies batches that another member of a cluster made. */
public final class ReceivedBatches {
    private ReceivedBatches() {}

    /**
     * Applies all that a buffer holds, passes each batch on, and returns the position after the last.
     *
     * @throws IllegalArgumentException if a batch is unsound or does not continue the log
     * @throws NewerRecordException if a later release made one
     */
    public static LogPosition apply(
            long folderId,
            FormatRange formats,
            LogPosition from,
            ByteBuffer bytes,
            LogReplay.Applier applier,
            Consumer<Batch> then) {
        LogPosition position = from;
        for (int at = 0; at < bytes.limit(); ) {
            BatchHeader header = BatchHeader.read(bytes, at, folderId, position.address());
            if (header == null || !header.continues(position) || header.sizeBytes() > bytes.limit() - at) {
                throw new IllegalArgumentException("a received batch does not continue the log at " + position);
            }
            ByteBuffer records = bytes.slice(at + BatchHeader.BYTES, header.sizeBytes() - BatchHeader.BYTES);
            if (FileHeader.checksum(records) != header.recordsCrc()) {
                throw new IllegalArgumentException("the batch received for " + position + " fails its checksum");
            }
            header.requireKnownFormat(formats);
            applyRecords(header.format(), records, applier);
            Batch.Span span = new Batch.Span(bytes, at, at + header.sizeBytes());
            then.accept(new Batch(position.address(), header.sizeBytes(), List.of(span)));
            position = header.next(folderId);
            at = span.end();
        }
        return position;
    }

    private static void applyRecords(int format, ByteBuffer records, LogReplay.Applier applier) {
        for (int at = 0; at < records.limit(); ) {
            int head = records.getInt(at);
            int size = RecordHead.sizeBytes(head);
            if (size < RecordHead.BYTES || size > records.limit() - at) {
                throw new IllegalArgumentException("a received record does not fit its batch");
            }
            if (RecordHead.type(head) != Blob.TYPE) {
                applier.apply(
                        format, RecordHead.type(head), new FieldReader(records, at + RecordHead.BYTES, at + size));
            }
            at += size;
        }
    }
}
