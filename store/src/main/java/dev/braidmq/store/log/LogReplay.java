package dev.braidmq.store.log;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.DamageHandler;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.NewerFormatException;
import dev.braidmq.store.format.NewerRecordException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the log from a position to its end, and tells a torn tail from damage.
 *
 * <p>An unsound batch is damage if it had been synced, which a later segment or a later batch's durable address
 * proves. Otherwise nobody was told that it was safe, and the log ends before it.
 *
 * <p>In a cluster a durable address is that of whoever led, and proves nothing of this disk. What is cut off there
 * comes again from the replicated log.
 */
public final class LogReplay {
    private static final Logger LOG = LoggerFactory.getLogger(LogReplay.class);

    /** Receives each record that is not a blob. */
    public interface Applier {
        /** Takes a record with the version of its format, which is never newer than this release's. */
        void apply(int format, int type, FieldReader fields);
    }

    private final Folder folder;
    private final LogFiles files;
    private final Applier applier;
    private final DamageHandler onDamage;
    private final boolean replicated;
    private LogPosition position;
    private long vouchedAddress;
    private boolean chainIsBroken;
    private boolean torn;

    public LogReplay(
            Folder folder,
            LogFiles files,
            LogPosition from,
            boolean replicated,
            Applier applier,
            DamageHandler onDamage) {
        this.folder = folder;
        this.files = files;
        this.applier = applier;
        this.onDamage = onDamage;
        this.replicated = replicated;
        this.position = from;
        this.vouchedAddress = from.address();
    }

    /** Applies every sound batch and returns the position after the last. It writes nothing. */
    public LogPosition run() throws IOException {
        ignoreEmptyNewestSegment();
        long address = position.address();
        LogFile file = files.holding(address);
        if (file == null && (address > 0 || !files.isEmpty())) {
            damaged(FileKind.SEGMENT.fileName(address), address, "the log file that holds the address is missing");
            file = files.isEmpty() ? null : files.all().get(0);
        }
        while (file != null) {
            LogFile next = files.after(file);
            try {
                replay(file, next);
            } catch (NewerRecordException e) {
                throw new NewerFormatException(folder.disk().describe(file.name()), e);
            }
            file = next;
        }
        return position;
    }

    /**
     * Makes the log end, durably, exactly where {@link #run} ended, in a segment of the folder's format that no other
     * folder has a link to.
     */
    public void cutTail() throws IOException {
        if (files.isEmpty()) {
            files.add(SegmentWriter.createSegment(folder, position.address()));
            return;
        }
        LogFile segment = files.newest();
        if (torn) {
            LOG.warn(
                    "Cutting an unfinished write from {} at address {}",
                    folder.disk().describe(segment.name()),
                    position.address());
        }
        long start = segment.positionOf(Math.max(vouchedAddress, segment.fromAddress()));
        long end = segment.positionOf(position.address());
        if (folder.disk().isShared(segment.name())) {
            replaceWithCopy(segment, end);
            return;
        }
        try (DiskFile file = folder.disk().open(segment.name())) {
            file.truncate(end);
            // After a failed sync the kernel serves bytes from its cache that it will never write unless dirtied again.
            file.write(file.read(start, (int) (end - start)), start);
            file.sync();
        }
        if (folder.versionOf(segment.name(), FileKind.SEGMENT) < folder.level()) {
            files.add(SegmentWriter.createSegment(folder, position.address()));
        }
    }

    private void replaceWithCopy(LogFile segment, long end) throws IOException {
        folder.write(segment.name(), FileKind.SEGMENT, segment.fromAddress(), copy -> {
            try (DiskFile shared = folder.disk().openToRead(segment.name())) {
                copy.write(shared.read(FileHeader.BYTES, Math.toIntExact(end - FileHeader.BYTES)), FileHeader.BYTES);
            }
        });
    }

    private void ignoreEmptyNewestSegment() throws IOException {
        if (files.isEmpty() || files.newest().isPack()) {
            return;
        }
        LogFile newest = files.newest();
        try {
            SegmentImage.verifyHeader(folder, newest);
        } catch (DamageException e) {
            if (isBlank(newest)) {
                LOG.warn("Ignoring {}, which holds nothing", folder.disk().describe(newest.name()));
                files.supersede(newest);
            }
        }
    }

    private boolean isBlank(LogFile segment) throws IOException {
        try (DiskFile file = folder.disk().openToRead(segment.name())) {
            long start = segment.positionOf(segment.fromAddress());
            ByteBuffer bytes = file.read(start, Math.toIntExact(Math.max(0, file.sizeBytes() - start)));
            return bytes.equals(ByteBuffer.allocate(bytes.remaining()));
        }
    }

    private void replay(LogFile file, @Nullable LogFile next) throws IOException {
        long address = Math.max(position.address(), file.fromAddress());
        if (file.isPack()) {
            damaged(file.name(), address, "the batches from here were compacted, and no checkpoint covers them");
            return;
        }
        try {
            SegmentImage.verifyHeader(folder, file);
        } catch (DamageException e) {
            onDamage.handle(e);
        }
        if (folder.disk().sizeBytes(file.name()) < file.positionOf(address)) {
            damaged(file.name(), address, "the log ends before the address of its checkpoint");
            return;
        }
        SegmentImage image = new SegmentImage(folder, file, address);
        while (next == null || address < next.fromAddress()) {
            BatchHeader header = image.headerAt(address);
            ByteBuffer records = header == null ? null : image.recordsOf(header);
            if (header != null && records != null && (chainIsBroken || header.continues(position))) {
                apply(file, header, records);
                address = position.address();
            } else if (next == null && (replicated || !image.isVouchedFor(address))) {
                torn = header != null;
                return;
            } else {
                BatchHeader resume = image.findHeader(address + 1);
                long resumeAt = resume != null ? resume.address() : next != null ? next.fromAddress() : address + 1;
                damaged(file.name(), address, "what was logged from there to address " + resumeAt + " is unreadable");
                address = resumeAt;
            }
        }
    }

    private void apply(LogFile file, BatchHeader header, ByteBuffer records) throws DamageException {
        header.requireKnownFormat(folder.formats());
        for (int at = 0; at < records.limit(); ) {
            long address = header.address() + BatchHeader.BYTES + at;
            int head = records.limit() - at < RecordHead.BYTES ? 0 : records.getInt(at);
            int size = RecordHead.sizeBytes(head);
            if (size < RecordHead.BYTES || size > records.limit() - at) {
                damaged(file.name(), address, "a record does not fit its batch");
                break;
            }
            try {
                if (RecordHead.type(head) != Blob.TYPE) {
                    applier.apply(
                            header.format(),
                            RecordHead.type(head),
                            new FieldReader(records, at + RecordHead.BYTES, at + size));
                }
            } catch (IllegalArgumentException e) {
                damaged(file.name(), address, "a record cannot be applied: " + e.getMessage());
            }
            at += size;
        }
        position = header.next(folder.id());
        if (!replicated) {
            vouchedAddress = Math.max(vouchedAddress, Math.min(header.durableAddress(), header.address()));
        }
        chainIsBroken = false;
    }

    private void damaged(String name, long address, String problem) throws DamageException {
        onDamage.handle(folder.damage(name, address, problem));
        chainIsBroken = true;
    }
}
