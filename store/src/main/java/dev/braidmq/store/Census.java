package dev.braidmq.store;

import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.LogFile;
import dev.braidmq.store.log.Packs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is alive in each of the oldest files of the log. A first scan of the live blobs only counts; a second
 * collects them for the few files that will be rewritten, so that memory does not depend on the backlog.
 */
final class Census {
    /** One file's share. A blob that several sequences hold is counted for each, which errs towards keeping a file. */
    static final class Tally {
        final LogFile file;
        final long toAddress;
        long packedBytes = FileHeader.BYTES;
        long references;
        private @Nullable List<BlobRef> survivors;

        private Tally(LogFile file, long toAddress) {
            this.file = file;
            this.toAddress = toAddress;
        }

        /** Asks that the next scan collect this file's blobs. */
        void wantSurvivors() {
            survivors = new ArrayList<>();
        }

        /** Hands over the collected blobs, distinct and in order. */
        List<BlobRef> takeSurvivors() {
            List<BlobRef> collected = survivors == null ? List.of() : survivors;
            survivors = null;
            return collected.stream()
                    .sorted(Comparator.comparingLong(BlobRef::address))
                    .distinct()
                    .toList();
        }
    }

    private final List<Tally> tallies = new ArrayList<>();
    private final long[] fromAddresses;
    private @Nullable Tally recent;

    /** Covers those of the files that end at or below an address. The last file ends at {@code endAddress}. */
    Census(List<LogFile> files, long endAddress, long belowAddress) {
        for (int i = 0; i < files.size(); i++) {
            long toAddress = i + 1 < files.size() ? files.get(i + 1).fromAddress() : endAddress;
            if (toAddress <= belowAddress && toAddress > files.get(i).fromAddress()) {
                tallies.add(new Tally(files.get(i), toAddress));
            }
        }
        fromAddresses =
                tallies.stream().mapToLong(tally -> tally.file.fromAddress()).toArray();
    }

    List<Tally> tallies() {
        return tallies;
    }

    void count(BlobRef blob) {
        Tally tally = tallyOf(blob.address());
        if (tally != null) {
            tally.references++;
            tally.packedBytes += blob.sizeBytes() + Packs.OVERHEAD_BYTES;
        }
    }

    void collect(BlobRef blob) {
        Tally tally = tallyOf(blob.address());
        if (tally != null && tally.survivors != null) {
            tally.survivors.add(blob);
        }
    }

    private @Nullable Tally tallyOf(long address) {
        if (recent == null || address < recent.file.fromAddress() || address >= recent.toAddress) {
            int found = Arrays.binarySearch(fromAddresses, address);
            int index = found >= 0 ? found : -found - 2;
            recent = index >= 0 && address < tallies.get(index).toAddress ? tallies.get(index) : null;
        }
        return recent;
    }
}
