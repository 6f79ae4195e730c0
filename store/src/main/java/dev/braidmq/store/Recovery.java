package dev.braidmq.store;

import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.DamageHandler;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.format.NewerFormatException;
import dev.braidmq.store.format.NewerRecordException;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.log.LogFiles;
import dev.braidmq.store.log.LogPosition;
import dev.braidmq.store.log.LogReplay;
import dev.braidmq.store.log.MeasuredApplier;
import dev.braidmq.store.paged.Paging;
import dev.braidmq.store.paged.UnreadablePageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rebuilds the state from the newest sound checkpoint and the log after it. Reading comes first and changes no file,
 * so a folder that is refused is left as it was found.
 */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private final Folder folder;
    private final Index index;
    private final LogFiles files;
    private final List<String> names;
    private final Map<String, DamageException> skippedCheckpoints = new LinkedHashMap<>();
    private final Checkpoints.@Nullable Kept checkpoint;
    private final LogReplay replay;
    private final LogPosition end;
    private long replayedBytes;

    /** Runs when the paged map is as the checkpoint has it, before any record is applied. */
    private interface Restored {
        void run() throws IOException;
    }

    private Recovery(
            Folder folder,
            boolean replicated,
            int pageFileBytes,
            Index index,
            StateMachine machine,
            DamageHandler onDamage,
            Restored onRestored)
            throws IOException {
        this.folder = folder;
        this.index = index;
        Folder.refuseNewerFiles(folder.disk(), folder.formats());
        this.files = new LogFiles(folder);
        this.names = folder.disk().list();
        index.paged().paging().open(folder, names, pageFileBytes);
        Checkpoint restored = restoreNewestSoundCheckpoint(machine, onDamage, onRestored);
        this.checkpoint = restored == null ? null : Checkpoints.Kept.of(restored);
        LogPosition start = restored == null ? LogPosition.START : restored.position();
        MeasuredApplier measured = new MeasuredApplier(machine, sizeBytes -> replayedBytes += sizeBytes);
        this.replay = new LogReplay(folder, files, start, replicated, measured, onDamage);
        this.end = replay.run();
    }

    /** Recovers a folder that will be written to. Changed pages that outgrow memory go to new files meanwhile. */
    static Recovery toRun(Folder folder, StoreOptions options, Index index, StateMachine machine) throws IOException {
        try {
            return new Recovery(
                    folder,
                    options.replicated(),
                    options.segmentBytes(),
                    index,
                    machine,
                    DamageHandler.stop(),
                    () -> {});
        } catch (IOException | UncheckedIOException e) {
            IOException cause = e instanceof UncheckedIOException unchecked
                    ? Objects.requireNonNull(unchecked.getCause())
                    : (IOException) e;
            try {
                index.paged().paging().abandon();
            } catch (IOException undeleted) {
                cause.addSuppressed(undeleted);
            }
            throw cause;
        } finally {
            index.paged().paging().closeFiles();
        }
    }

    /** Recovers what it can without writing. It reads the whole paged map, and goes on without the damaged pages. */
    static Recovery toInspect(Folder folder, Index index, StateMachine machine, Inspection.Findings findings)
            throws IOException {
        Paging paging = index.paged().paging();
        List<UnreadablePageException> dropped = new ArrayList<>();
        Restored verify = () -> paging.dropUnreadable(page -> {
            findings.damaged((DamageException) page.getCause());
            findings.lostPage(page);
            dropped.add(page);
        });
        try {
            Recovery recovered = new Recovery(folder, false, 0, index, machine, findings::damaged, verify);
            dropped.forEach(paging::tellOwners);
            return recovered;
        } catch (UnreadablePageException e) {
            throw e.getCause();
        } finally {
            paging.closeFiles();
        }
    }

    /**
     * Clears away what the crash left, and makes all that was read durable before anything is built on it. A folder of
     * an older format is this release's from the first step on: its other files each say what they hold, and stay.
     */
    void repair() throws IOException {
        folder.raiseLevel(folder.formats().oldest());
        folder.disk().syncFolder();
        for (Map.Entry<String, DamageException> skipped : skippedCheckpoints.entrySet()) {
            LOG.warn(
                    "{}; the log made up for it and nothing is lost",
                    skipped.getValue().getMessage());
            folder.disk().delete(skipped.getKey());
        }
        folder.deleteTemporaryFiles();
        files.deleteSuperseded();
        folder.disk().syncFolder();
        deleteUnfinishedPageFiles();
        replay.cutTail();
    }

    Folder folder() {
        return folder;
    }

    Index index() {
        return index;
    }

    LogFiles files() {
        return files;
    }

    Checkpoints.@Nullable Kept checkpoint() {
        return checkpoint;
    }

    LogPosition end() {
        return end;
    }

    /** Returns the size of the records that no checkpoint covers. */
    long replayedBytes() {
        return replayedBytes;
    }

    /** Returns a number that no checkpoint or index file has had. */
    long nextFileNumber() {
        return Stream.concat(FileKind.CHECKPOINT.among(names).stream(), FileKind.INDEX.among(names).stream())
                        .mapToLong(FileKind::number)
                        .max()
                        .orElse(0)
                + 1;
    }

    /**
     * Deletes what was spilled after the checkpoint, or written for one that was cut short. Left to the next checkpoint, it
     * could take the very room which that needs.
     */
    private void deleteUnfinishedPageFiles() throws IOException {
        long lastListed = checkpoint == null
                ? 0
                : checkpoint.pageFiles().stream().max(Long::compare).orElse(0L);
        Set<Long> unfinished = FileKind.PAGES.among(names).stream()
                .map(FileKind::number)
                .filter(file -> file > lastListed)
                .collect(Collectors.toCollection(TreeSet::new));
        for (String name : FileKind.CHECKPOINT.among(names)) {
            if (!unfinished.isEmpty() && checkpoint != null && name.compareTo(checkpoint.fileName()) < 0) {
                try {
                    unfinished.removeAll(
                            Checkpoint.readRoots(folder, name).paged().files());
                } catch (IOException e) {
                    LOG.warn("{}; the newer checkpoint makes up for it and nothing is lost", e.getMessage());
                    return;
                }
            }
        }
        for (long file : unfinished) {
            folder.disk().delete(FileKind.PAGES.fileName(file));
        }
    }

    private @Nullable Checkpoint restoreNewestSoundCheckpoint(
            StateMachine machine, DamageHandler onDamage, Restored onRestored) throws IOException {
        List<String> candidates = FileKind.CHECKPOINT.among(names);
        for (int i = candidates.size() - 1; i >= 0; i--) {
            try (CheckpointReader reader = new CheckpointReader(folder, candidates.get(i))) {
                Checkpoint head;
                try {
                    head = reader.readHead();
                } catch (DamageException e) {
                    skippedCheckpoints.put(candidates.get(i), e);
                    continue;
                }
                index.paged().paging().restore(head.paged());
                onRestored.run();
                restore(head, reader, machine, onDamage);
                return head;
            }
        }
        return null;
    }

    /** Once this has begun there is no falling back on an older checkpoint. */
    private void restore(Checkpoint head, CheckpointReader reader, StateMachine machine, DamageHandler onDamage)
            throws IOException {
        head.sequences().forEach(index::restore);
        head.pins().forEach(index::pin);
        int format = folder.versionOf(head.fileName(), FileKind.CHECKPOINT);
        try {
            reader.readRecords((type, fields) -> {
                try {
                    machine.apply(format, type, fields);
                } catch (IllegalArgumentException e) {
                    onDamage.handle(folder.damage(head.fileName(), "a record cannot be applied: " + e.getMessage()));
                }
            });
        } catch (DamageException e) {
            onDamage.handle(e);
        } catch (NewerRecordException e) {
            throw new NewerFormatException(folder.disk().describe(head.fileName()), e);
        }
    }
}
