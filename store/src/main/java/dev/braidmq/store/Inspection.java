package dev.braidmq.store;

import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.FormatRange;
import dev.braidmq.store.format.Recordable;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.IndexReader;
import dev.braidmq.store.index.IndexWriter;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Page;
import dev.braidmq.store.index.Sequence;
import dev.braidmq.store.index.SequenceImage;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.Held;
import dev.braidmq.store.log.LogAudit;
import dev.braidmq.store.log.LogReader;
import dev.braidmq.store.log.Packs;
import dev.braidmq.store.log.SegmentWriter;
import dev.braidmq.store.paged.FrozenPages;
import dev.braidmq.store.paged.HeldScan;
import dev.braidmq.store.paged.PagedImage;
import dev.braidmq.store.paged.UnreadablePageException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads all of a stopped broker's folder, without changing it, and can copy what is sound to another. */
public final class Inspection {
    private static final int MAX_SURVIVORS_IN_MEMORY = 1_000_000;

    /** Hears what is wrong, and what is not. */
    public interface Findings {
        void damaged(DamageException damage);

        /** Entries of a sequence cannot be read, and are left out of any copy. */
        void lost(long sequenceId, OffsetSet offsets);

        /** The entries of a page of the paged map cannot be read, and have been removed from it. */
        void lostPage(UnreadablePageException page);

        /** An entry can be read, so that whatever is counted from entries can be counted afresh. */
        void sound(long sequenceId, Entry entry);

        /** Has the state machine drop whatever refers to a {@link Held} blob that cannot be read. */
        void verifyHeld(SoundBlobs blobs) throws IOException;
    }

    /** Reads a blob, or reports its damage and returns null. */
    public interface SoundBlobs {
        @Nullable
        Blob read(BlobRef ref) throws IOException;
    }

    private final Folder folder;
    private final Index index;
    private final StateMachine machine;
    private final Findings findings;
    private final Recovery recovered;

    /** Brings an empty index and state up to date with the folder, passing over what is damaged. */
    public Inspection(Disk disk, Index index, StateMachine machine, Findings findings) throws IOException {
        Folder.refuseNewerFiles(disk, FormatRange.CURRENT, Integer.MAX_VALUE);
        this.folder = identify(disk, findings);
        this.index = index;
        this.machine = machine;
        this.findings = findings;
        this.recovered = Recovery.toInspect(folder, index, machine, findings);
    }

    /** Verifies every file and every kept entry, and releases the entries that cannot be read. */
    public void verify() throws IOException {
        for (String name : FileKind.CHECKPOINT.among(folder.disk().list())) {
            try (CheckpointReader reader = new CheckpointReader(folder, name)) {
                reader.readHead();
                reader.readRecords((type, fields) -> {});
            } catch (DamageException e) {
                findings.damaged(e);
            }
        }
        Checkpoints.Kept checkpoint = recovered.checkpoint();
        LogAudit.verifyBelow(
                checkpoint == null ? 0 : checkpoint.address(), folder, recovered.files(), findings::damaged);
        try (IndexReader pages = new IndexReader(folder);
                LogReader log = recovered.files().openReader()) {
            for (SequenceImage image : index.freeze(Long.MAX_VALUE)) {
                verify(image, pages, log);
            }
            findings.verifyHeld(ref -> {
                try {
                    return log.read(ref);
                } catch (DamageException e) {
                    findings.damaged(e);
                    return null;
                }
            });
        } catch (UnreadablePageException e) {
            throw e.getCause();
        } finally {
            index.paged().paging().closeFiles();
        }
    }

    /**
     * Writes what {@link #verify} found sound to an empty disk, at the same addresses. The identity file comes last,
     * so that no broker opens a copy that was cut short.
     */
    public void copyTo(Disk disk) throws IOException {
        Folder target = new Folder(disk, folder.id());
        List<? extends Recordable> records = machine.snapshot();
        FrozenPages pages = index.paged().paging().freeze();
        Checkpoint checkpoint = new Checkpoint(
                        1, recovered.end(), List.of(), List.of(), index.freeze(Long.MAX_VALUE), pages.image())
                .holding(records);
        copyBlobs(checkpoint, target);
        IndexWriter.Result written = new IndexWriter(folder, checkpoint.number(), file -> true, (id, page, damage) -> {
                    throw damage;
                })
                .write(target, checkpoint.sequences());
        SegmentWriter.createSegment(target, recovered.end().address());
        PagedImage paged = pages.copy(folder, target, StoreOptions.of(false, 0).segmentBytes());
        checkpoint.withSequences(written.images()).withPaged(paged).write(target, records);
        Folder.create(disk, folder.id());
    }

    private void visitLiveBlobs(Checkpoint checkpoint, Consumer<BlobRef> visitor) throws IOException {
        Damaged.Handler stop = (what, damage) -> {
            throw damage;
        };
        HeldScan.OnUnreadable stopAtPage = (file, from, failure) -> {
            throw failure;
        };
        new LiveBlobs(folder, recovered.files(), checkpoint, visitor, stop, stopAtPage).visit(Long.MAX_VALUE);
    }

    private static Folder identify(Disk disk, Findings findings) throws IOException {
        try {
            return Folder.open(disk);
        } catch (DamageException unidentified) {
            findings.damaged(unidentified);
            for (FileKind kind : List.of(FileKind.CHECKPOINT, FileKind.SEGMENT)) {
                for (String name : kind.among(disk.list())) {
                    try {
                        return Folder.identifiedBy(disk, name, kind, FormatRange.CURRENT);
                    } catch (DamageException e) {
                        findings.damaged(e);
                    }
                }
            }
            throw unidentified;
        }
    }

    private void verify(SequenceImage image, IndexReader pages, LogReader log) throws IOException {
        OffsetSet lost = new OffsetSet();
        long soundBytes = 0;
        for (Page page : image.pagesAndTail()) {
            try {
                soundBytes += verify(image, pages.read(page), log, lost);
            } catch (DamageException e) {
                findings.damaged(e);
                lost.add(page.firstOffset(), page.endOffset());
            }
        }
        lost.removeAll(image.released());
        Sequence sequence = Objects.requireNonNull(index.find(image.id()));
        sequence.release(lost, sequence.bodyBytes() - soundBytes);
        if (!lost.isEmpty()) {
            findings.lost(image.id(), lost);
        }
    }

    /** Returns the total body size of the page's sound entries, and adds the others to {@code lost}. */
    private long verify(SequenceImage image, Page.Resident page, LogReader log, OffsetSet lost) throws IOException {
        OffsetSet released = image.released();
        List<Long> offsets = new ArrayList<>();
        for (long at = released.nextAbsent(page.firstOffset());
                at < page.endOffset();
                at = released.nextAbsent(at + 1)) {
            offsets.add(at);
        }
        List<Entry> entries = offsets.stream().map(page::entry).toList();
        List<BlobRef> blobs = entries.stream().map(Entry::blob).toList();
        long soundBytes = 0;
        for (int i = 0; i < blobs.size(); i++) {
            try {
                List<BlobRef> links = blobs.get(i).equals(BlobRef.NONE)
                        ? List.of()
                        : log.read(blobs, i).links();
                for (int link = 0; link < links.size(); link++) {
                    log.read(links, link);
                }
                soundBytes += entries.get(i).bodyBytes();
                findings.sound(image.id(), entries.get(i));
            } catch (DamageException e) {
                findings.damaged(e);
                lost.add(offsets.get(i));
            }
        }
        return soundBytes;
    }

    private void copyBlobs(Checkpoint checkpoint, Folder target) throws IOException {
        long end = recovered.end().address();
        Census census = new Census(recovered.files().all(), end, Long.MAX_VALUE, 0);
        visitLiveBlobs(checkpoint, census::count);
        List<Census.Tally> live =
                census.tallies().stream().filter(tally -> tally.references > 0).toList();
        for (int from = 0, to = 0; from < live.size(); from = to) {
            for (long room = MAX_SURVIVORS_IN_MEMORY; to < live.size() && room > 0; to++) {
                room -= live.get(to).references;
                live.get(to).wantSurvivors();
            }
            visitLiveBlobs(checkpoint, census::collect);
            for (Census.Tally tally : live.subList(from, to)) {
                long toAddress = Math.min(tally.toAddress, end);
                Packs.write(
                        target,
                        tally.file.fromAddress(),
                        toAddress,
                        recovered.files(),
                        tally.takeSurvivors(),
                        (blob, damage) -> {
                            throw damage;
                        });
            }
        }
    }
}
