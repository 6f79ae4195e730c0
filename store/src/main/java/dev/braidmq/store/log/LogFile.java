package dev.braidmq.store.log;

import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;

/** A segment, which holds batches as they were written, or a pack, which holds the blobs that outlived theirs. */
public record LogFile(String name, long fromAddress, boolean isPack) {
    static LogFile segment(long fromAddress) {
        return new LogFile(FileKind.SEGMENT.fileName(fromAddress), fromAddress, false);
    }

    static LogFile pack(long fromAddress, long toAddress) {
        return new LogFile(FileKind.PACK.fileName(fromAddress, toAddress), fromAddress, true);
    }

    /** Returns where in a segment an address lies. */
    long positionOf(long address) {
        return FileHeader.BYTES + (address - fromAddress);
    }
}
