package dev.braidmq.store;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FileAppender;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.Recordable;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Page;
import dev.braidmq.store.index.SequenceImage;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.Held;
import dev.braidmq.store.log.LogPosition;
import dev.braidmq.store.paged.PagedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/**
 * The whole state at one position in the log. Nothing changes it, so any thread may read it.
 *
 * <pre>
 *  0  file header, whose number is the checkpoint's
 * 32  fields: address, next sequence number, epoch, checksum of the batch before;
 *             count of pins, each an address and a size;
 *             count of {@link Held} blobs, each an address, a size and whether its links are held too;
 *             count of sequences, each a {@link SequenceImage};
 *             a {@link PagedImage}, from format 2 on;
 *             count of records, each a type and its bytes
 *     u32 CRC32C of the fields
 * </pre>
 */
record Checkpoint(
        long number,
        LogPosition position,
        List<BlobRef> pins,
        List<Held> held,
        List<SequenceImage> sequences,
        PagedImage paged) {
    String fileName() {
        return FileKind.CHECKPOINT.fileName(number);
    }

    Checkpoint withSequences(List<SequenceImage> images) {
        return new Checkpoint(number, position, pins, held, images, paged);
    }

    Checkpoint withPaged(PagedImage image) {
        return new Checkpoint(number, position, pins, held, sequences, image);
    }

    /** Returns it with the blobs that the state machine's records hold. */
    Checkpoint holding(List<? extends Recordable> records) {
        List<Held> all = new ArrayList<>();
        for (Recordable record : records) {
            if (record instanceof Held.Holder holder) {
                holder.forEachHeld(all::add);
            }
        }
        return new Checkpoint(number, position, pins, all, sequences, paged);
    }

    /** Returns how many bytes of each index file are in use. */
    Map<Long, Long> indexFileUse() {
        Map<Long, Long> use = new TreeMap<>();
        for (SequenceImage sequence : sequences) {
            for (Page page : sequence.pages()) {
                if (page instanceof Page.Stored stored) {
                    use.merge(stored.fileNumber(), (long) stored.sizeBytes(), Long::sum);
                }
            }
        }
        return use;
    }

    /** Returns how many of those bytes would not be copied, as they belong to pages with only a few entries left. */
    Map<Long, Long> indexFileWaste() {
        Map<Long, Long> waste = new TreeMap<>();
        for (SequenceImage sequence : sequences) {
            for (Page page : sequence.pages()) {
                int few = sequence.fewKeptIn(page).length;
                if (few > 0 && page instanceof Page.Stored stored) {
                    waste.merge(stored.fileNumber(), (long) (page.count() - few) * Entry.BYTES, Long::sum);
                }
            }
        }
        return waste;
    }

    /** Writes a checkpoint whose pages are all stored, with the records that rebuild the state machine. */
    void write(Folder folder, List<? extends Recordable> records) throws IOException {
        folder.write(fileName(), FileKind.CHECKPOINT, number, file -> {
            Output out = new Output(file);
            out.fields.number(position.address()).number(position.nextSequence());
            out.fields.number(position.epoch()).number(Integer.toUnsignedLong(position.previousCrc()));
            out.fields.number(pins.size());
            pins.forEach(pin -> out.fields.number(pin.address()).number(pin.sizeBytes()));
            out.fields.number(held.size());
            for (Held one : held) {
                out.fields
                        .number(one.blob().address())
                        .number(one.blob().sizeBytes())
                        .flag(one.withLinks());
                out.drain();
            }
            out.fields.number(sequences.size());
            for (SequenceImage sequence : sequences) {
                sequence.writeTo(out.fields);
                out.drain();
            }
            paged.writeTo(out.fields);
            out.fields.number(records.size());
            FieldWriter one = new FieldWriter();
            for (Recordable record : records) {
                record.writeTo(one.reset());
                out.fields.number(record.type()).bytes(one.written());
                out.drain();
            }
            out.finish();
        });
    }

    /** Verifies a file, and reads what marking needs of it. */
    static Checkpoint readRoots(Folder folder, String name) throws IOException {
        try (CheckpointReader reader = new CheckpointReader(folder, name)) {
            return reader.readRoots();
        }
    }

    private static final class Output {
        final FieldWriter fields = new FieldWriter();
        private final CRC32C crc = new CRC32C();
        private final FileAppender file;

        Output(DiskFile file) {
            this.file = new FileAppender(file, FileHeader.BYTES);
        }

        void drain() throws IOException {
            crc.update(fields.written());
            file.append(fields.written());
            fields.reset();
        }

        void finish() throws IOException {
            drain();
            file.append(ByteBuffer.allocate(Integer.BYTES).putInt(0, (int) crc.getValue()));
            file.flush();
        }
    }
}
