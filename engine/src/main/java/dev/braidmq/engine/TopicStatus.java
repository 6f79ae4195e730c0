package dev.braidmq.engine;

import dev.braidmq.store.index.Sequence;
import java.util.List;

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

    static TopicStatus of(Topic topic) {
        return new TopicStatus(
                topic.name,
                topic.paused,
                topic.waitingCount(),
                topic.sequences().stream().mapToLong(Sequence::endOffset).sum(),
                topic.messageCount() + topic.delayedCount + topic.preparedCount(),
                topic.sequences().stream().mapToLong(Sequence::bodyBytes).sum(),
                topic.channels.values().stream().map(TopicStatus::of).toList());
    }

    private static ChannelStatus of(Channel channel) {
        Feed feed = channel.feed;
        List<Subscription> subscriptions = feed == null ? List.of() : feed.everyone();
        return new ChannelStatus(
                channel.name,
                channel.paused,
                channel.messageCount(),
                subscriptions.stream().mapToLong(Subscription::heldCount).sum(),
                channel.delayedCount + channel.topic.delayedCount,
                channel.receivedCount(),
                channel.lostCount,
                feed == null ? 0 : feed.requeuedCount,
                feed == null ? 0 : feed.timedOutCount,
                subscriptions.stream()
                        .map(subscription -> subscription.consumer)
                        .toList());
    }
}
