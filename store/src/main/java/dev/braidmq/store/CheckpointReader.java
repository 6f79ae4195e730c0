package dev.braidmq.store;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Page;
import dev.braidmq.store.index.SequenceImage;
import dev.braidmq.store.index.SequenceImages;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.Held;
import dev.braidmq.store.log.LogPosition;
import dev.braidmq.store.paged.PagedImage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.zip.CRC32C;

/**
 * Reads a {@link Checkpoint} through a window, which grows only to hold one record or sequence. Records repeat names, so
 * the file can be far larger than the state that it describes, and than the heap.
 */
final class CheckpointReader implements Closeable {
    private static final int WINDOW_BYTES = 256 << 10;
    private static final int MAX_WINDOW_BYTES = 1 << 30;

    /** Takes the state machine's records, not yet decoded. */
    interface Records {
        void accept(int type, FieldReader fields) throws DamageException;
    }

    private final Folder folder;
    private final String name;
    private final DiskFile file;

    /** Its position is that of the next field. */
    private ByteBuffer window = ByteBuffer.allocate(0);

    // Positions in the file.
    private long windowStart;
    private long fieldsEnd;

    CheckpointReader(Folder folder, String name) throws IOException {
        this.folder = folder;
        this.name = name;
        this.file = folder.disk().openToRead(name);
    }

    /** Verifies the whole file, and then reads all that comes before the records. */
    Checkpoint readHead() throws IOException {
        return readHead(false);
    }

    /** Does the same for marking. The blobs of tails are listed as held, which takes a quarter of the memory. */
    Checkpoint readRoots() throws IOException {
        return readHead(true);
    }

    private Checkpoint readHead(boolean holdsTails) throws IOException {
        long number = folder.readHeader(file, name, FileKind.CHECKPOINT);
        verifyChecksum();
        if (number != FileKind.number(name)) {
            throw folder.damage(name, "its header says that it is checkpoint " + number);
        }
        LogPosition position = next(in -> new LogPosition(in.number(), in.number(), in.integer(), (int) in.number()));
        List<BlobRef> pins = fill(new ArrayList<>(), in -> new BlobRef(in.number(), in.integer()));
        List<Held> held = fill(new HeldBlobs(), in -> new Held(new BlobRef(in.number(), in.integer()), in.flag()));
        List<SequenceImage> sequences = new SequenceImages();
        for (int left = next(FieldReader::integer); left > 0; left--) {
            SequenceImage image = next(SequenceImage::read);
            if (!holdsTails) {
                sequences.add(image);
                continue;
            }
            holdTail(image, held);
            if (!image.pages().isEmpty()) {
                sequences.add(image.withoutTail());
            }
        }
        PagedImage paged = folder.versionOf(name, FileKind.CHECKPOINT) > 1 ? next(PagedImage::read) : PagedImage.EMPTY;
        return new Checkpoint(number, position, pins, held, sequences, paged);
    }

    private static void holdTail(SequenceImage image, List<Held> held) {
        Page.Resident tail = image.tail();
        if (tail == null) {
            return;
        }
        for (long offset = image.released().nextAbsent(tail.firstOffset());
                offset < tail.endOffset();
                offset = image.released().nextAbsent(offset + 1)) {
            Entry entry = tail.entry(offset);
            if (!entry.blob().equals(BlobRef.NONE)) {
                held.add(new Held(entry.blob(), entry.hasLinks()));
            }
        }
    }

    /** Reads the rest, after {@link #readHead}. */
    void readRecords(Records records) throws IOException {
        for (int left = next(FieldReader::integer); left > 0; left--) {
            records.accept(next(FieldReader::integer), new FieldReader(next(FieldReader::view)));
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** It leaves the window on the first field. */
    private void verifyChecksum() throws IOException {
        fieldsEnd = file.sizeBytes() - Integer.BYTES;
        if (fieldsEnd < FileHeader.BYTES) {
            throw folder.damage(name, "it fails its checksum");
        }
        moveWindow(FileHeader.BYTES, WINDOW_BYTES);
        CRC32C crc = new CRC32C();
        crc.update(window.duplicate());
        for (long at = windowStart + window.limit(); at < fieldsEnd; at += WINDOW_BYTES) {
            crc.update(read(at, WINDOW_BYTES));
        }
        ByteBuffer expected = ByteBuffer.allocate(Integer.BYTES).putInt(0, (int) crc.getValue());
        if (!file.read(fieldsEnd, Integer.BYTES).equals(expected)) {
            throw folder.damage(name, "it fails its checksum");
        }
    }

    private <T> List<T> fill(List<T> items, Function<FieldReader, T> item) throws IOException {
        for (int left = next(FieldReader::integer); left > 0; left--) {
            items.add(next(item));
        }
        return items;
    }

    /** Nothing says how long an item is, so one that cannot be read is tried again with more of the file. */
    @SuppressWarnings("UnusedException") // Its message is passed on.
    private <T> T next(Function<FieldReader, T> item) throws IOException {
        for (long sizeBytes = WINDOW_BYTES; ; sizeBytes *= 2) {
            try {
                FieldReader in = new FieldReader(window);
                T read = item.apply(in);
                window.position(window.limit() - in.rest().remaining());
                return read;
            } catch (IllegalArgumentException e) {
                if (windowStart + window.limit() == fieldsEnd || sizeBytes > MAX_WINDOW_BYTES) {
                    throw folder.damage(name, String.valueOf(e.getMessage()));
                }
            }
            moveWindow(windowStart + window.position(), (int) sizeBytes);
        }
    }

    private void moveWindow(long start, int sizeBytes) throws IOException {
        window = read(start, sizeBytes);
        windowStart = start;
    }

    private ByteBuffer read(long start, int maxBytes) throws IOException {
        return file.read(start, (int) Math.min(maxBytes, fieldsEnd - start));
    }
}
