package dev.braidmq.engine.keyed;

import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.Fetcher;
import dev.braidmq.store.log.BlobRef;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Loads the messages that a queue will deliver next, which may lie anywhere in the log. */
final class MessagePrefetcher {
    private static final int MAX_MESSAGES = 1024;

    private final Fetcher fetcher;
    private final Task dispatcher;
    private boolean isLoading;

    /** If this is still missing, the dispatcher's own read is to find out why. */
    private @Nullable BlobRef lastWanted;

    MessagePrefetcher(Fetcher fetcher, Task dispatcher) {
        this.fetcher = fetcher;
        this.dispatcher = dispatcher;
    }

    /** Returns whether the dispatcher may go on to deliver a message. If not, it is woken later. */
    boolean has(Filed next, IntFunction<List<Filed>> upcoming) {
        BlobRef wanted = next.entry().blob();
        if (fetcher.peek(wanted) != null || (!isLoading && wanted.equals(lastWanted))) {
            return true;
        }
        if (!isLoading) {
            List<BlobRef> blobs = new ArrayList<>(List.of(wanted));
            upcoming.apply(MAX_MESSAGES).stream()
                    .map(message -> message.entry().blob())
                    .filter(blob -> !blob.equals(wanted))
                    .forEach(blobs::add);
            isLoading = true;
            lastWanted = wanted;
            fetcher.fetch(blobs.iterator(), () -> {
                isLoading = false;
                dispatcher.wake();
            });
        }
        return false;
    }
}
