package dev.braidmq.store.log;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A segment from some address to the end of its file, read into memory so that batches can be looked for in it. */
final class SegmentImage {
    private final long folderId;
    private final long fromAddress;
    private final ByteBuffer bytes;

    SegmentImage(Folder folder, LogFile segment, long fromAddress) throws IOException {
        this.folderId = folder.id();
        this.fromAddress = fromAddress;
        try (DiskFile file = folder.disk().openToRead(segment.name())) {
            long position = segment.positionOf(fromAddress);
            this.bytes = file.read(position, Math.toIntExact(Math.max(0, file.sizeBytes() - position)));
        }
    }

    /** Throws unless a segment's header is sound and agrees with its name. */
    static void verifyHeader(Folder folder, LogFile segment) throws IOException {
        try (DiskFile file = folder.disk().openToRead(segment.name())) {
            long address = folder.readHeader(file, segment.name(), FileKind.SEGMENT);
            if (address != segment.fromAddress()) {
                throw folder.damage(segment.name(), "its header says that it starts at address " + address);
            }
        }
    }

    @Nullable
    BatchHeader headerAt(long address) {
        long start = address - fromAddress;
        return start >= bytes.limit() ? null : BatchHeader.read(bytes, (int) start, folderId, address);
    }

    /** Returns the first sound header at or after an address. */
    @Nullable
    BatchHeader findHeader(long address) {
        for (long at = address; at - fromAddress < bytes.limit(); at++) {
            BatchHeader header = headerAt(at);
            if (header != null) {
                return header;
            }
        }
        return null;
    }

    /** Returns a batch's records, or null if they are not as written. */
    @Nullable
    ByteBuffer recordsOf(BatchHeader header) {
        int start = (int) (header.address() - fromAddress);
        if (header.sizeBytes() > bytes.limit() - start) {
            return null;
        }
        ByteBuffer records = bytes.slice(start + BatchHeader.BYTES, header.sizeBytes() - BatchHeader.BYTES);
        return FileHeader.checksum(records) == header.recordsCrc() ? records : null;
    }

    /** Whether a later batch says that the bytes at an address had been synced. */
    boolean isVouchedFor(long address) {
        for (BatchHeader later = findHeader(address + 1); later != null; later = findHeader(later.address() + 1)) {
            if (later.durableAddress() > address) {
                return true;
            }
        }
        return false;
    }
}
