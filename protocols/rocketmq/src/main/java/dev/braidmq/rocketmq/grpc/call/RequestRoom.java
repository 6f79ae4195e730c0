package dev.braidmq.rocketmq.grpc.call;

import dev.braidmq.rocketmq.connection.LargeFrames;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The memory for a call's request while it arrives. A small one comes out of its connection's share. A large one waits in
 * line for room for all of itself, and until then flow control keeps all but its first window with the client.
 */
final class RequestRoom {
    /** How long a large request may keep its room without being complete. */
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** About what holding a frame takes, besides its payload. */
    private static final int FRAME_BYTES = 128;

    private final GrpcConnection connection;
    private final int streamId;
    private LargeFrames.@Nullable Claim claim;
    private @Nullable Future<?> timer;
    private long grantedBytes;
    private long heldBytes;

    RequestRoom(GrpcConnection connection, int streamId) {
        this.connection = connection;
        this.streamId = streamId;
    }

    /** Finds room for a request of some size, and then runs a task, which may be before this returns. */
    @SuppressWarnings("FutureReturnValueIgnored") // The task looks whether the call has ended.
    void reserve(int sizeBytes, Runnable then) {
        if (sizeBytes <= GrpcServer.STREAM_WINDOW_BYTES) {
            then.run();
            return;
        }
        // Room comes free in the middle of another's work.
        claim = connection.server.shared.largeFrames.claim(
                sizeBytes,
                () -> connection.schedule(Duration.ZERO, () -> {
                    if (claim != null) {
                        grantedBytes = sizeBytes;
                        timer = connection.schedule(
                                TIMEOUT, () -> connection.giveUp("a large request took too long to arrive"));
                        connection.inner.widenWindow(streamId, sizeBytes);
                        then.run();
                    }
                }));
    }

    /** Counts a frame that is about to be held, and returns false if the connection's share has no room for it. */
    boolean add(int payloadBytes) {
        long covered = Math.min(grantedBytes, payloadBytes);
        long bytes = FRAME_BYTES + payloadBytes - covered;
        grantedBytes -= covered;
        boolean fits = connection.memory.tryAdd(bytes);
        heldBytes += fits ? bytes : 0;
        return fits;
    }

    /** Gives all room back, as the request is whole or will never be. */
    void release() {
        connection.memory.add(-heldBytes);
        heldBytes = 0;
        grantedBytes = 0;
        if (timer != null) {
            timer.cancel(false);
        }
        LargeFrames.Claim mine = claim;
        claim = null;
        if (mine != null) {
            mine.release();
        }
    }
}
