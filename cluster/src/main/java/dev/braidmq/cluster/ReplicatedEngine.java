package dev.braidmq.cluster;

import dev.braidmq.net.Protocol;
import dev.braidmq.store.Replica;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A node's engine. It follows, may come to lead for one term, and is closed when it loses the lead. */
public interface ReplicatedEngine extends Closeable {
    /** Returns the engine thread, on which a task that throws stops the engine. */
    Executor loop();

    /** Only the engine thread may use it. */
    Replica replica();

    /** Begins an epoch, on the engine thread, once the replica leads. The future completes when that has committed. */
    CompletableFuture<?> start();

    /** Records a format level, on the engine thread, once it has started. One that is no higher changes nothing. */
    void raiseFormatLevel(int level);

    /** Returns what serves a listener once it has started, or null if that is off. Any thread may ask. */
    @Nullable
    Protocol protocol(String listener);

    /** Gives notice and ends every session, on the engine thread. The future completes when the clients have hung up. */
    CompletableFuture<?> disconnectClients();

    /** Drops the clients and all that has not committed, and closes the files. It blocks. */
    @Override
    void close() throws IOException;
}
