package dev.braidmq.store;

import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import dev.braidmq.store.log.LogFile;
import dev.braidmq.store.log.LogFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Holds files still for one backup at a time. Owned by the engine thread.
 *
 * <p>The copy is what a power cut would leave: the newest checkpoint, and the log up to a durable batch. Nothing is
 * reclaimed meanwhile, so a backup gives way when space runs low.
 */
final class Backups {
    private static final String LOW_SPACE = "the disk is low on space, and a backup would keep it from being reclaimed";

    private record Request(long address, CompletableFuture<HeldFiles> result) {}

    private final Folder folder;
    private final LogFiles files;
    private final Checkpoints checkpoints;
    private final FreeSpace space;
    private final StoreThreads threads;
    private @Nullable Request waiting;
    private @Nullable HeldFiles held;
    private boolean holding;

    Backups(Folder folder, LogFiles files, Checkpoints checkpoints, FreeSpace space, StoreThreads threads) {
        this.folder = folder;
        this.files = files;
        this.checkpoints = checkpoints;
        this.space = space;
        this.threads = threads;
    }

    /** Whether log files must stay as they are. */
    boolean isHolding() {
        return holding;
    }

    /** Asks for a copy that reaches an address at least. */
    CompletableFuture<HeldFiles> begin(long address) {
        if (holding || waiting != null) {
            return CompletableFuture.failedFuture(new IOException("another backup is running"));
        }
        waiting = new Request(address, new CompletableFuture<>());
        return waiting.result;
    }

    void advance(long durableAddress) {
        Request request = waiting;
        if (held != null && space.isLow()) {
            held.end(LOW_SPACE);
        } else if (request != null && space.isLow()) {
            waiting = null;
            request.result.completeExceptionally(new IOException(LOW_SPACE));
        } else if (request != null && request.address <= durableAddress) {
            waiting = null;
            holding = true;
            // This runs behind any step of reclamation that has begun, and no other begins.
            threads.maintenance().execute(() -> hold(durableAddress, request.result));
        }
    }

    private void hold(long durableAddress, CompletableFuture<HeldFiles> result) {
        try {
            HeldFiles listed = new HeldFiles(folder.disk(), list(durableAddress), this::release);
            threads.engine().execute(() -> {
                held = listed;
                result.complete(listed);
            });
        } catch (IOException e) {
            threads.engine().execute(() -> {
                release();
                result.completeExceptionally(e);
            });
        }
    }

    private void release() {
        held = null;
        holding = false;
        threads.maintenance().execute(checkpoints::release);
    }

    private Map<String, Long> list(long durableAddress) throws IOException {
        Map<String, Long> sizes = new LinkedHashMap<>();
        Checkpoints.Kept checkpoint = checkpoints.holdNewest();
        long end = Math.max(durableAddress, checkpoint == null ? 0 : checkpoint.address());
        for (LogFile file : files.all()) {
            if (file.fromAddress() <= end) {
                long limit = file.isPack() ? Long.MAX_VALUE : FileHeader.BYTES + (end - file.fromAddress());
                sizes.put(file.name(), Math.min(limit, folder.disk().sizeBytes(file.name())));
            }
        }
        List<String> whole = new ArrayList<>();
        if (checkpoint != null) {
            checkpoint.indexFiles().forEach(number -> whole.add(FileKind.INDEX.fileName(number)));
            checkpoint.pageFiles().forEach(number -> whole.add(FileKind.PAGES.fileName(number)));
            whole.add(checkpoint.fileName());
        }
        whole.add(FileKind.IDENTITY.fileName());
        for (String name : whole) {
            sizes.put(name, folder.disk().sizeBytes(name));
        }
        return sizes;
    }
}
