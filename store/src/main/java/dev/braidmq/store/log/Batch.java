package dev.braidmq.store.log;

import java.nio.ByteBuffer;
import java.util.List;

/** Records that commit together or not at all. Its bytes stay unchanged until it has committed. */
public record Batch(long address, int sizeBytes, List<Span> spans) {
    /** A run of a batch's bytes within a buffer that other batches share. */
    public record Span(ByteBuffer buffer, int start, int end) {
        public ByteBuffer bytes() {
            return buffer.slice(start, end - start);
        }
    }

    public long endAddress() {
        return address + sizeBytes;
    }

    /** Returns the format level at which it was made. */
    public int format() {
        return BatchHeader.formatAt(spans.get(0).buffer(), spans.get(0).start());
    }

    /** Returns the checksum in its header, which covers those of all batches before it. */
    public int checksum() {
        return BatchHeader.checksumAt(spans.get(0).buffer(), spans.get(0).start());
    }
}
