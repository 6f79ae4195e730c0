package dev.braidmq.store.log;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FailedReadException;
import dev.braidmq.store.format.FileAppender;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** Writes and verifies packs, whose layout {@link PackTable} draws. */
public final class Packs {
    /** What a pack spends on a blob beyond the blob's own bytes. */
    public static final int OVERHEAD_BYTES = PackTable.ROW_BYTES;

    /** Hears of a blob that cannot be read. It stops the writing by throwing, or has the bytes copied as they are by returning. */
    public interface OnDamage {
        void handle(BlobRef blob, IOException cause) throws IOException;
    }

    private Packs() {}

    /**
     * Copies blobs, distinct and in ascending order, from a log into a pack that stands for a range of addresses. A damaged
     * one fails its checksum there too. One whose bytes cannot be found always stops it.
     */
    public static LogFile write(
            Folder target, long fromAddress, long toAddress, LogFiles source, List<BlobRef> blobs, OnDamage onDamage)
            throws IOException {
        LogFile pack = LogFile.pack(fromAddress, toAddress);
        target.write(pack.name(), FileKind.PACK, blobs.size(), file -> {
            FileAppender out = new FileAppender(file, FileHeader.BYTES);
            ByteBuffer row = ByteBuffer.allocate(PackTable.ROW_BYTES);
            long position = FileHeader.BYTES + (long) blobs.size() * PackTable.ROW_BYTES;
            for (BlobRef blob : blobs) {
                out.append(row.putLong(0, blob.address()).putInt(Long.BYTES, Math.toIntExact(position)));
                position += blob.sizeBytes();
            }
            try (LogReader reader = source.openReader()) {
                for (int i = 0; i < blobs.size(); i++) {
                    out.append(read(reader, blobs, i, onDamage));
                }
            }
            out.flush();
        });
        return pack;
    }

    private static ByteBuffer read(LogReader reader, List<BlobRef> blobs, int index, OnDamage onDamage)
            throws IOException {
        try {
            try {
                return reader.read(blobs, index).bytes();
            } catch (IOException e) {
                onDamage.handle(blobs.get(index), e);
                return reader.readUnverified(blobs, index);
            }
        } catch (IOException e) {
            throw e instanceof DamageException ? e : new FailedReadException(e);
        }
    }

    /** Reads every blob in a pack, and throws at the first that is unsound. */
    static void verify(Folder folder, LogFile pack) throws IOException {
        try (DiskFile file = folder.disk().openToRead(pack.name())) {
            PackTable table = PackTable.open(folder, pack, file);
            for (int row = 0; row < table.rows(); row++) {
                long address = table.addressAt(row);
                long position = table.positionAt(row);
                ByteBuffer head = file.read(position, RecordHead.BYTES);
                if (head.remaining() < RecordHead.BYTES
                        || !Blob.isSound(file.read(position, RecordHead.sizeBytes(head.getInt(0))), address)) {
                    throw folder.damage(pack.name(), address, "a message fails its checksum");
                }
            }
        }
    }
}
