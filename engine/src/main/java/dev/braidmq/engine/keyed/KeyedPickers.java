package dev.braidmq.engine.keyed;

import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.queue.KeyedPicker;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.store.Store;
import org.jspecify.annotations.Nullable;

/** Makes the pickers of all queues and channels that have keys, which share one {@link Scratch}. */
public final class KeyedPickers implements KeyedPicker.Factory {
    /** What they all work with. */
    public record Services(Store store, MessageBlobs blobs, CursorProgress progress, Dispatchers dispatchers) {}

    private final Services services;
    private final Scratch scratch;

    /** Makes it so that all queues together keep at most so many bytes of their keys in memory. */
    public KeyedPickers(Services services, ScratchTable table, MemoryBudget budget, long cacheBytes) {
        this.services = services;
        this.scratch = new Scratch(table, services.store, budget, cacheBytes);
    }

    /** Returns an empty index for a task that reads a topic's partitions, or null while a damaged page is in the way. */
    public @Nullable KeyOrder newOrder(KeyOrder.States states, Task task) {
        return scratch.isUsable()
                ? new KeyOrder(scratch, states, new MessagePrefetcher(services.store.fetcher(), task))
                : null;
    }

    @Override
    public KeyedPicker pickerFor(Queue queue, Ordering ordering, Task dispatcher) {
        return new ScanningPicker(services, scratch, queue, ordering, dispatcher);
    }
}
