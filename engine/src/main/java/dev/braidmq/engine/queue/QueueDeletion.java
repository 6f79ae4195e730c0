package dev.braidmq.engine.queue;

import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.vhost.DestinationTable;

/** Deletes queues and channels. Their dead letters are still sent, and their consumers are told. */
public final class QueueDeletion {
    private final Recorder recorder;
    private final DestinationTable destinations;
    private final Dispatchers dispatchers;
    private final Delays delays;
    private final Statistics statistics;
    private final ExclusiveQueues exclusive;
    private final DeadLetterHandler deadLetters;

    public QueueDeletion(
            Recorder recorder,
            DestinationTable destinations,
            Dispatchers dispatchers,
            Delays delays,
            Statistics statistics,
            ExclusiveQueues exclusive,
            DeadLetterHandler deadLetters) {
        this.recorder = recorder;
        this.destinations = destinations;
        this.dispatchers = dispatchers;
        this.delays = delays;
        this.statistics = statistics;
        this.exclusive = exclusive;
        this.deadLetters = deadLetters;
    }

    public void delete(Queue queue) {
        long droppedCount =
                queue.messageCount() + queue.deferredCount() + delays.countFor(queue) + dispatchers.heldCount(queue);
        if (deadLetters.deleteIfOwing(queue, true)) {
            droppedCount -= destinations.require(queue.id(), Queue.class).messageCount();
        } else {
            recorder.record(destinations.deletionOf(queue));
        }
        statistics.countDropped(queue.vhost(), DropReason.DELETED, droppedCount);
        exclusive.forget(queue);
        dispatchers.close(queue);
    }
}
