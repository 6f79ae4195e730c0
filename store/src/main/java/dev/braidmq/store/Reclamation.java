package dev.braidmq.store;

import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FailedReadException;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.LogFile;
import dev.braidmq.store.log.LogFiles;
import dev.braidmq.store.log.Packs;
import dev.braidmq.store.log.Spares;
import dev.braidmq.store.space.FolderSizes;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pass that gives space back, taken in short steps on the maintenance thread.
 *
 * <p>It marks from the older of the two checkpoints and touches only the log below that one. Whatever is alive later
 * was either alive then or logged afterwards, so the result holds however long the pass takes.
 *
 * <p>Where it cannot follow a damaged blob or page, it leaves alone the files that may hold what that points at, and goes
 * on with the others.
 */
final class Reclamation {
    private static final int FILES_DELETED_PER_STEP = 8;
    private static final int MAX_FILES_PER_PACK = 64;

    /** What a pass needs next. */
    enum Next {
        /** More marking, which only reads and can go on at once. */
        MARK,
        /** More deleting or rewriting, which competes with the log for the disk and should be paced. */
        SWEEP,
        DONE,
        /** Done, but there was more to rewrite than one pass takes on. */
        ANOTHER_PASS
    }

    private enum Phase {
        START,
        COUNT,
        COLLECT,
        SWEEP
    }

    private final Folder folder;
    private final LogFiles files;
    private final Spares spares;
    private final StoreOptions options;

    private final Damaged.Handler onDamage;
    private final DamageReach reach;
    private final Checkpoint checkpoint;
    private final Census census;
    private final ArrayDeque<LogFile> dead = new ArrayDeque<>();
    private final ArrayDeque<List<Census.Tally>> groups = new ArrayDeque<>();
    private Phase phase = Phase.START;
    private @Nullable LiveBlobs scan;
    private boolean workLeftOver;
    private FolderSizes.@Nullable Marked marked;

    Reclamation(
            Folder folder,
            LogFiles files,
            Spares spares,
            StoreOptions options,
            Damaged.Handler onDamage,
            DamageReach reach,
            Checkpoint checkpoint,
            long passNumber) {
        this.folder = folder;
        this.files = files;
        this.spares = spares;
        this.options = options;

        this.onDamage = onDamage;
        this.reach = reach;
        this.checkpoint = checkpoint;
        reach.beginPass(checkpoint);
        this.census =
                new Census(files.all(), Long.MAX_VALUE, checkpoint.position().address(), passNumber);
    }

    /** Returns what is alive, once that has been counted. */
    FolderSizes.@Nullable Marked marked() {
        return marked;
    }

    Next step(boolean spaceIsLow) throws IOException {
        if (phase == Phase.START) {
            if (census.tallies().isEmpty()) {
                return Next.DONE;
            }
            scan = new LiveBlobs(folder, files, checkpoint, census::count, reach, reach::passOverPage);
            phase = Phase.COUNT;
        }
        try {
            if (scan != null && scan.visit(options.tailEntries())) {
                limitSurvivors();
                return Next.MARK;
            }
        } catch (IOException e) {
            throw new FailedReadException(e);
        }
        if (phase == Phase.COUNT) {
            plan();
            scan = groups.isEmpty()
                    ? null
                    : new LiveBlobs(folder, files, checkpoint, census::collect, reach, reach::passOverPage);
            phase = Phase.COLLECT;
            return Next.MARK;
        }
        scan = null;
        phase = Phase.SWEEP;
        if (!dead.isEmpty()) {
            deleteSome(spaceIsLow);
        } else if (!groups.isEmpty()) {
            rewrite(groups.remove(), spaceIsLow);
        }
        if (dead.isEmpty() && groups.isEmpty()) {
            return workLeftOver ? Next.ANOTHER_PASS : Next.DONE;
        }
        return Next.SWEEP;
    }

    /** Finds the dead files, and the runs of mostly dead or small neighbours that each make one pack. */
    private void plan() throws IOException {
        long liveBytes = 0;
        long toAddress = 0;
        List<Census.Tally> run = new ArrayList<>();
        long runBytes = 0;
        boolean runIsSparse = false;
        for (Census.Tally tally : census.tallies()) {
            toAddress = tally.toAddress;
            if (reach.covers(tally.file)) {
                liveBytes += folder.disk().sizeBytes(tally.file.name());
                continue;
            }
            if (tally.references == 0) {
                dead.add(tally.file);
                continue;
            }
            long sizeBytes = folder.disk().sizeBytes(tally.file.name());
            long packedBytes = tally.packedBytes();
            liveBytes += Math.min(packedBytes, sizeBytes);
            boolean sparse = 2 * packedBytes <= sizeBytes;
            boolean candidate = sparse || packedBytes < options.segmentBytes() / 8;
            if (!candidate || runBytes + packedBytes > options.segmentBytes() / 2 || run.size() == MAX_FILES_PER_PACK) {
                schedule(run, runIsSparse);
                run = new ArrayList<>();
                runBytes = 0;
                runIsSparse = false;
            }
            if (candidate) {
                run.add(tally);
                runBytes += packedBytes;
                runIsSparse |= sparse;
            }
        }
        schedule(run, runIsSparse);
        marked = new FolderSizes.Marked(toAddress, liveBytes);
    }

    private void schedule(List<Census.Tally> run, boolean sparse) {
        if (sparse || run.size() >= 2) {
            groups.add(run);
            run.forEach(Census.Tally::wantSurvivors);
        }
    }

    /** Leaves the last groups to another pass while more blobs have been collected than memory should hold. */
    private void limitSurvivors() {
        long count = groups.stream().mapToLong(Reclamation::survivorCount).sum();
        while (count > 2L * options.tailEntries() && groups.size() > 1) {
            List<Census.Tally> last = groups.removeLast();
            count -= survivorCount(last);
            last.forEach(Census.Tally::takeSurvivors);
            workLeftOver = true;
        }
    }

    private static long survivorCount(List<Census.Tally> group) {
        return group.stream().mapToLong(Census.Tally::survivorCount).sum();
    }

    /** The plan went by an estimate. A file that is a little over half alive is packed, or it would come up again. */
    private boolean isWorthPacking(LogFile file, List<BlobRef> survivors) throws IOException {
        long packedBytes = FileHeader.BYTES
                + survivors.stream()
                        .mapToLong(blob -> blob.sizeBytes() + Packs.OVERHEAD_BYTES)
                        .sum();
        return 3 * packedBytes <= 2 * folder.disk().sizeBytes(file.name());
    }

    private void deleteSome(boolean spaceIsLow) throws IOException {
        for (int i = 0; i < FILES_DELETED_PER_STEP && !dead.isEmpty(); i++) {
            LogFile file = dead.remove();
            files.replace(List.of(file), null);
            spares.recycle(file, spaceIsLow);
        }
    }

    /** Only a blob that fails its checksum has bytes to copy. */
    private void report(BlobRef blob, IOException failure) throws IOException {
        Damaged what = new Damaged.InBlob(blob);
        DamageException damage = onDamage.asDamage(what, failure);
        onDamage.handle(what, damage);
        if (!(failure instanceof DamageException)) {
            throw damage;
        }
    }

    private void rewrite(List<Census.Tally> group, boolean spaceIsLow) throws IOException {
        List<BlobRef> survivors = new ArrayList<>();
        group.forEach(tally -> survivors.addAll(tally.takeSurvivors()));
        List<LogFile> old = group.stream().map(tally -> tally.file).toList();
        if (reach.covers(old.get(0))) {
            // The second scan met damage that the first did not.
            return;
        }
        if (old.size() == 1 && !isWorthPacking(old.get(0), survivors)) {
            return;
        }
        LogFile pack;
        try {
            pack = Packs.write(
                    folder,
                    old.get(0).fromAddress(),
                    group.get(group.size() - 1).toAddress,
                    files,
                    survivors,
                    this::report);
        } catch (DamageException reported) {
            // A blob is missing or on a bad sector. Its file stays as it is, in case that can be mended.
            workLeftOver = false;
            return;
        }
        files.replace(old, pack);
        for (LogFile file : old) {
            if (!file.equals(pack)) {
                spares.recycle(file, spaceIsLow);
            }
        }
    }
}
