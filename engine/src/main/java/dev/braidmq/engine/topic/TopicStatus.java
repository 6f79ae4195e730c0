package dev.braidmq.engine.topic;

import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Dispatcher;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.store.index.Sequence;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A topic at one moment.
 *
 * @param waiting messages not yet handed to channels
 * @param received messages ever appended
 * @param held messages that it retains, delays or keeps prepared
 * @param retainedBytes the total size of the bodies that it keeps
 */
public record TopicStatus(
        String name,
        boolean paused,
        long waiting,
        long received,
        long held,
        long retainedBytes,
        List<ChannelStatus> channels) {

    /**
     * A channel at one moment.
     *
     * @param deferred messages that wait on a timer, its own and the topic's
     * @param lost messages that a limit on the topic removed before the channel had finished them
     * @param requeued messages that consumers gave back, since the broker started
     * @param timedOut messages that consumers held too long, since the broker started
     */
    public record ChannelStatus(
            String name,
            boolean paused,
            long ready,
            long leased,
            long deferred,
            long received,
            long lost,
            long requeued,
            long timedOut,
            List<Consumer> consumers) {}

    static TopicStatus of(Topic topic, Dispatchers dispatchers, Delays delays) {
        return new TopicStatus(
                topic.name(),
                topic.isPaused(),
                topic.channels().waitingCount(),
                topic.sequences().stream().mapToLong(Sequence::endOffset).sum(),
                topic.messageCount() + delays.countFor(topic) + topic.preparedCount(),
                topic.sequences().stream().mapToLong(Sequence::bodyBytes).sum(),
                topic.channels().all().stream()
                        .map(channel -> of(channel, dispatchers.find(channel), delays))
                        .toList());
    }

    private static ChannelStatus of(Channel channel, @Nullable Dispatcher dispatcher, Delays delays) {
        List<Subscription> subscriptions = dispatcher == null ? List.of() : dispatcher.consumers();
        return new ChannelStatus(
                channel.name(),
                channel.isPaused(),
                channel.messageCount(),
                subscriptions.stream().mapToLong(Subscription::heldCount).sum(),
                channel.deferredCount() + delays.countFor(channel) + delays.countFor(channel.topic()),
                channel.receivedCount(),
                channel.lostCount(),
                dispatcher == null ? 0 : dispatcher.requeuedCount(),
                dispatcher == null ? 0 : dispatcher.timedOutCount(),
                subscriptions.stream()
                        .map(subscription -> subscription.consumer())
                        .toList());
    }
}
