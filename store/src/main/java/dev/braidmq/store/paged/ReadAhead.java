package dev.braidmq.store.paged;

import dev.braidmq.store.disk.DiskFile;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Has the operating system cache the parts of files where misses cluster. Keys that were made together are used together, but
 * in too loose an order for the system to notice, as when delayed jobs come due. It blocks, since a script cannot
 * wait for the read thread, and a region takes about as long as ten of its pages. Owned by the engine thread.
 */
final class ReadAhead {
    private static final int REGION_BYTES = 1 << 20;
    private static final int BUFFER_BYTES = 128 << 10;

    /** A region is read once it has had so many misses without leaving those that missed last. */
    private static final int CLUSTER_MISSES = 4;

    private static final int MAX_WATCHED = 32;
    private static final int MAX_REMEMBERED = 256;

    private record Region(long file, int number) {}

    private final Folder folder;
    private final Map<Region, Integer> misses = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<Region, Boolean> alreadyRead = new LinkedHashMap<>(16, 0.75f, true);
    private @Nullable ByteBuffer buffer;

    ReadAhead(Folder folder) {
        this.folder = folder;
    }

    void missed(StoredPage page) {
        Region region = new Region(page.file, page.position / REGION_BYTES);
        if (alreadyRead.get(region) != null) {
            return;
        }
        if (misses.merge(region, 1, Integer::sum) >= CLUSTER_MISSES) {
            misses.remove(region);
            alreadyRead.put(region, true);
            read(region);
        }
        forgetEldest(misses, MAX_WATCHED);
        forgetEldest(alreadyRead, MAX_REMEMBERED);
    }

    private static void forgetEldest(Map<Region, ?> regions, int maxCount) {
        if (regions.size() > maxCount) {
            regions.remove(regions.keySet().iterator().next());
        }
    }

    private void read(Region region) {
        if (buffer == null) {
            buffer = ByteBuffer.allocate(BUFFER_BYTES);
        }
        try (DiskFile file = folder.disk().openToRead(FileKind.PAGES.fileName(region.file))) {
            long end = Math.min(file.sizeBytes(), (region.number + 1L) * REGION_BYTES);
            for (long position = (long) region.number * REGION_BYTES; position < end; position += BUFFER_BYTES) {
                file.read(buffer.clear(), position);
            }
        } catch (IOException metAgainByWhoeverNeedsThePage) {
            // Nobody has asked for these bytes yet.
        }
    }
}
