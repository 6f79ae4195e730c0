package dev.braidmq.cluster;

import dev.braidmq.cluster.link.RefusedException;
import dev.braidmq.cluster.link.WireFields;
import dev.braidmq.cluster.log.SnapshotPoint;
import dev.braidmq.cluster.log.SnapshotPoints;
import dev.braidmq.cluster.time.Deadline;
import dev.braidmq.store.HeldFiles;
import dev.braidmq.store.Replica;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import io.netty.util.concurrent.Ticker;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Lets other nodes copy this one's store, as a backup does: a checkpoint, the files that it needs, and the log since.
 * Any thread may call it.
 *
 * <pre>
 * OPEN_SNAPSHOT's answer   fields: the {@link SnapshotPoint}, count of files, each a name and a size
 * READ_SNAPSHOT's request  fields: a name, a position and a size
 * </pre>
 */
final class SnapshotSource {
    static final int MAX_READ_BYTES = 1 << 20;
    static final Duration HOLD_TIMEOUT = Duration.ofSeconds(30);

    private static final Duration MIN_CATCH_UP = Duration.ofMinutes(2);

    /** A copy whose node may still be catching up, from the entry after an index. */
    record Recent(String name, long index, long allowanceBytes, Deadline until) {}

    private record Source(ReplicatedEngine engine, SnapshotPoints points) {}

    private record Hold(Source source, SnapshotPoint point, HeldFiles files, long sinceNanos) {}

    private final Map<String, Recent> recent = new ConcurrentHashMap<>();
    private final Ticker clock;
    private volatile @Nullable Source source;

    SnapshotSource(Ticker clock) {
        this.clock = clock;
    }

    void open(ReplicatedEngine engine, SnapshotPoints points) {
        source = new Source(engine, points);
    }

    /** Fails the copies under way, since the next engine knows nothing of the files that they hold. */
    void close() {
        source = null;
    }

    Collection<Recent> recent() {
        recent.values().removeIf(copy -> copy.until.hasPassed());
        return recent.values();
    }

    /** The copy that one link is taking, if any. */
    final class Transfer {
        private final String name;
        private volatile @Nullable Hold hold;

        Transfer(String name) {
            this.name = name;
        }

        byte[] hold() throws IOException {
            end();
            Source from = source;
            if (from == null) {
                throw new RefusedException("its store is not open");
            }
            Hold held = await(CompletableFuture.completedFuture(from)
                    .thenComposeAsync(SnapshotSource.this::begin, from.engine.loop()));
            hold = held;
            note(held);
            FieldWriter out = new FieldWriter()
                    .bytes(held.point.encode())
                    .number(held.files.sizes().size());
            held.files
                    .sizes()
                    .forEach((file, size) -> WireFields.write(out, file).number(size));
            return WireFields.bytesOf(out);
        }

        @SuppressWarnings("ByteBufferBackingArray") // It is made for this read, and is full.
        byte[] read(FieldReader request) throws IOException {
            Hold held = hold;
            String file = WireFields.read(request);
            if (held == null || !held.files.sizes().containsKey(file)) {
                throw new RefusedException("it does not hold " + file);
            }
            ByteBuffer bytes = held.files.read(file, request.number(), Math.min(request.integer(), MAX_READ_BYTES));
            if (!held.source.equals(source)) {
                throw new RefusedException("it has restarted its engine");
            }
            note(held);
            return bytes.array();
        }

        void end() {
            Hold held = hold;
            hold = null;
            if (held != null) {
                release(held);
            }
        }

        private void note(Hold held) {
            long now = clock.nanoTime();
            long sizeBytes =
                    held.files.sizes().values().stream().mapToLong(size -> size).sum();
            long untilNanos = now + Math.max(MIN_CATCH_UP.toNanos(), 2 * (now - held.sinceNanos));
            recent.put(name, new Recent(name, held.point.index(), sizeBytes, new Deadline(clock, untilNanos)));
        }
    }

    /** The snapshot point is chosen first, on the engine thread, so the files reach at least as far. */
    private CompletableFuture<Hold> begin(Source from) {
        Replica replica = from.engine.replica();
        SnapshotPoint point = from.points.atOrBelow(replica.end().address());
        return replica.holdFiles().thenApply(files -> new Hold(from, point, files, clock.nanoTime()));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private static Hold await(CompletableFuture<Hold> holding) throws RefusedException {
        try {
            return holding.copy()
                    .orTimeout(HOLD_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            holding.thenAccept(SnapshotSource::release);
            throw new RefusedException(
                    e.getCause() instanceof IOException known
                            ? String.valueOf(known.getMessage())
                            : "its disk is slow");
        }
    }

    private static void release(Hold held) {
        held.source.engine.loop().execute(held.files::close);
    }
}
