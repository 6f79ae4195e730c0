package dev.braidmq.store;

import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.LogFile;
import dev.braidmq.store.log.Packs;
import dev.braidmq.store.space.BlobSample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is alive in each of the oldest files of the log. A first scan of the live blobs only counts; a second
 * collects them for the few files that will be rewritten, so that memory does not depend on the backlog. A blob
 * counts once, however many sequences hold it.
 */
final class Census {
    /** One file's share. */
    static final class Tally {
        private static final int MIN_SURVIVORS_TO_SORT = 64;

        final LogFile file;
        final long toAddress;
        long references;
        private final BlobSample sample;
        private long referencedBytes;
        private @Nullable List<BlobRef> survivors;
        private int distinctSurvivors;

        private Tally(LogFile file, long toAddress, long salt) {
            this.file = file;
            this.toAddress = toAddress;
            this.sample = new BlobSample(salt);
        }

        /**
         * Returns about how large a pack of its live blobs would be. The sum over all references is exact unless blobs
         * are shared, so it stands unless the sample is clearly smaller.
         */
        long packedBytes() {
            long distinctBytes = sample.estimateBytes();
            return FileHeader.BYTES + (3 * distinctBytes < 2 * referencedBytes ? distinctBytes : referencedBytes);
        }

        /** Asks that the next scan collect this file's blobs. */
        void wantSurvivors() {
            survivors = new ArrayList<>();
            distinctSurvivors = 0;
        }

        /** Returns how many references it holds, which is at most about twice as many as are distinct. */
        int survivorCount() {
            return survivors == null ? 0 : survivors.size();
        }

        /** Hands over the collected blobs, distinct and in order, and collects no more. */
        List<BlobRef> takeSurvivors() {
            List<BlobRef> collected = survivors == null ? List.of() : sortedAndDistinct(survivors);
            survivors = null;
            return collected;
        }

        private void collect(BlobRef blob) {
            if (survivors == null) {
                return;
            }
            survivors.add(blob);
            if (survivors.size() > 2 * distinctSurvivors + MIN_SURVIVORS_TO_SORT) {
                survivors = sortedAndDistinct(survivors);
                distinctSurvivors = survivors.size();
            }
        }

        private static List<BlobRef> sortedAndDistinct(List<BlobRef> blobs) {
            blobs.sort(Comparator.comparingLong(BlobRef::address));
            List<BlobRef> distinct = new ArrayList<>();
            for (BlobRef blob : blobs) {
                if (distinct.isEmpty() || !distinct.get(distinct.size() - 1).equals(blob)) {
                    distinct.add(blob);
                }
            }
            return distinct;
        }
    }

    private final List<Tally> tallies = new ArrayList<>();
    private final long[] fromAddresses;
    private @Nullable Tally recent;

    /** Covers those of the files that end at or below an address. The last file ends at {@code endAddress}. */
    Census(List<LogFile> files, long endAddress, long belowAddress, long salt) {
        for (int i = 0; i < files.size(); i++) {
            long toAddress = i + 1 < files.size() ? files.get(i + 1).fromAddress() : endAddress;
            if (toAddress <= belowAddress && toAddress > files.get(i).fromAddress()) {
                tallies.add(new Tally(files.get(i), toAddress, salt));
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
            tally.referencedBytes += blob.sizeBytes() + Packs.OVERHEAD_BYTES;
            tally.sample.add(blob.address(), blob.sizeBytes() + Packs.OVERHEAD_BYTES);
        }
    }

    void collect(BlobRef blob) {
        Tally tally = tallyOf(blob.address());
        if (tally != null) {
            tally.collect(blob);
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
