package dev.braidmq.store.log;

import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.DamageHandler;
import dev.braidmq.store.format.Folder;
import java.io.IOException;

/** Verifies the part of the log that recovery does not read. */
public final class LogAudit {
    private LogAudit() {}

    /** Verifies every batch below an address, and every pack. */
    public static void verifyBelow(long address, Folder folder, LogFiles files, DamageHandler onDamage)
            throws IOException {
        for (LogFile file : files.all()) {
            try {
                if (file.isPack()) {
                    Packs.verify(folder, file);
                } else if (file.fromAddress() < address) {
                    verifySegment(folder, file, address);
                }
            } catch (DamageException e) {
                onDamage.handle(e);
            }
        }
    }

    /** A segment whose successor was reclaimed has no known end, so it is taken to end where no batch follows. */
    private static void verifySegment(Folder folder, LogFile segment, long toAddress) throws IOException {
        SegmentImage.verifyHeader(folder, segment);
        long address = segment.fromAddress();
        SegmentImage image = new SegmentImage(folder, segment, address);
        for (BatchHeader header = image.findHeader(address);
                header != null && address < toAddress;
                header = image.findHeader(address)) {
            if (header.address() != address || image.recordsOf(header) == null) {
                throw folder.damage(segment.name(), address, "a batch fails its checksum");
            }
            address += header.sizeBytes();
        }
    }
}
