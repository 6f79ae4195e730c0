package dev.braidmq.engine;

import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.view.Backlog;
import dev.braidmq.engine.view.BindingView;
import dev.braidmq.engine.view.ExchangeView;
import dev.braidmq.engine.view.Flow;
import dev.braidmq.engine.view.GroupView;
import dev.braidmq.engine.view.QueueView;
import dev.braidmq.engine.view.TopicView;
import dev.braidmq.engine.view.UndeliverableView;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Describes destinations as they are at the engine's time. */
final class Views {
    private static final ExchangeSpec DEFAULT_EXCHANGE =
            new ExchangeSpec(ExchangeType.DIRECT, true, false, false, Map.of());

    private final Core core;
    private final Ages ages;

    Views(Core core, Ages ages) {
        this.core = core;
        this.ages = ages;
    }

    QueueView queue(Mailbox mailbox) {
        long bodyBytes = 0;
        for (Sequence sequence : mailbox.sequences()) {
            bodyBytes += sequence.bodyBytes();
        }
        if (mailbox instanceof Queue queue) {
            bodyBytes -= queue.cursors.stream().mapToLong(Cursor::retainedBytes).sum();
        }
        return new QueueView(
                mailbox.vhost.name,
                mailbox.name,
                mailbox.type.toString(),
                mailbox.spec,
                mailbox.policy,
                mailbox.settings.deadLetterExchange(),
                mailbox.paused,
                new Backlog(
                        mailbox.messageCount(),
                        mailbox instanceof Topic ? 0 : mailbox.leaseCount,
                        mailbox.delayedCount,
                        oldestAgeMillis(mailbox),
                        mailbox.consumerCount()),
                bodyBytes,
                flow(mailbox.traffic));
    }

    UndeliverableView undeliverable(Vhost vhost, String reason) {
        long count = 0;
        long sizeBytes = 0;
        long oldest = 0;
        for (Cursor cursor : UndeliverableStore.cursorsFor(vhost, reason)) {
            count += cursor.readyCount();
            sizeBytes += cursor.readyBytes();
            oldest = Math.max(oldest, ages.ageMillis(cursor.sequence, cursor.head()));
        }
        String explanation = reason.equals(Address.ANY_REASON)
                ? "a message had nowhere to go"
                : UndeliverableReason.labelled(reason).explanation();
        long leftMillis =
                count == 0 ? 0 : Math.max(0, core.options.undeliverable().maxAgeMillis() - oldest);
        return new UndeliverableView(vhost.name, reason, explanation, count, sizeBytes, oldest, leftMillis);
    }

    ExchangeView exchange(Exchange exchange) {
        return new ExchangeView(
                exchange.vhost.name,
                exchange.name,
                exchange.spec,
                exchange.policy,
                exchange.bindings.size(),
                core.state.orphanedDelays.countFor(exchange),
                flow(exchange.traffic));
    }

    ExchangeView defaultExchange(Vhost vhost) {
        int bindings = vhost.queues.size() + Catalog.streamsOf(vhost).size();
        return new ExchangeView(
                vhost.name, "", DEFAULT_EXCHANGE, null, bindings, 0, flow(vhost.defaultExchangeTraffic));
    }

    static BindingView binding(Binding binding) {
        Destination to = binding.destination();
        return new BindingView(
                to.vhost.name, binding.source().name, targetOf(to), to.name, binding.key(), binding.arguments());
    }

    static BindingView defaultBinding(Mailbox to) {
        return new BindingView(to.vhost.name, "", targetOf(to), to.name, to.name, Map.of());
    }

    private static Exchanges.Target targetOf(Destination to) {
        return Exchanges.Target.valueOf(to.address().kind().name());
    }

    TopicView topic(Topic topic) {
        List<TopicView.Partition> partitions = topic.sequences().stream()
                .map(kept -> new TopicView.Partition(kept.nextKept(0), kept.endOffset(), kept.size(), kept.bodyBytes()))
                .toList();
        long maxLag = 0;
        for (Channel channel : topic.channels.values()) {
            maxLag = Math.max(maxLag, readyCount(channel) + channel.leaseCount);
        }
        for (Position position : topic.positions.values()) {
            maxLag = Math.max(
                    maxLag,
                    progressOf(position).stream()
                            .mapToLong(GroupView.Partition::lag)
                            .sum());
        }
        return new TopicView(
                topic.vhost.name,
                topic.name,
                topic.spec.arguments(),
                topic.policy,
                topic.paused,
                topic.maxAgeMillis() == QueueSettings.NONE ? null : Long.valueOf(topic.maxAgeMillis()),
                partitions,
                topic.delayedCount,
                oldestAgeMillis(topic),
                topic.consumerCount(),
                topic.channels.size() + topic.positions.size(),
                maxLag,
                flow(topic.traffic));
    }

    GroupView channel(Channel channel) {
        Topic topic = channel.topic;
        List<GroupView.Partition> partitions = new ArrayList<>();
        for (int lane = 0; lane < topic.sequences().size(); lane++) {
            OffsetSet settled = channel.sharedCursor(lane).ownSettled();
            long end = topic.endOffset(lane);
            partitions.add(new GroupView.Partition(settled.nextAbsent(0), end, Math.max(0, end - settled.size())));
        }
        long oldestMillis = oldestAgeMillis(channel);
        return new GroupView(
                topic.vhost.name,
                topic.name,
                channel.name,
                GroupView.Kind.CHANNEL,
                channel.paused,
                new Backlog(
                        readyCount(channel),
                        channel.leaseCount,
                        channel.delayedCount + topic.delayedCount,
                        oldestMillis,
                        channel.consumerCount()),
                channel.lostCount,
                awayMillis(channel, oldestMillis),
                null,
                partitions,
                flow(channel.traffic).withPublished(flow(topic.traffic).published()));
    }

    /** What its members have read beyond its offsets counts as unacknowledged. */
    GroupView group(Position position) {
        Topic topic = position.topic;
        Group group = position.group;
        List<GroupView.Partition> partitions = progressOf(position);
        int members = (int) group.members.values().stream()
                .filter(member -> member.expressions().containsKey(topic.name))
                .count();
        long lag = 0;
        long read = 0;
        long oldest = 0;
        for (int lane = 0; lane < partitions.size(); lane++) {
            GroupView.Partition partition = partitions.get(lane);
            Position.Mark mark = position.marks.get(lane);
            lag += partition.lag();
            read += mark == null || mark.reset || members == 0 ? 0 : Math.max(0, mark.readTo - partition.offset());
            oldest = Math.max(oldest, ages.ageMillis(topic.partition(lane), partition.offset()));
        }
        return new GroupView(
                topic.vhost.name,
                topic.name,
                group.name,
                GroupView.Kind.GROUP,
                !group.settings.enabled(),
                new Backlog(lag - read, read, topic.delayedCount, oldest, members),
                position.lostCount,
                position.awayMillis(core.nowMillis),
                group.warning,
                partitions,
                flow(position.traffic).withPublished(flow(topic.traffic).published()));
    }

    /** Nothing is logged when a channel's consumer leaves, so from before the start only the backlog's age tells. */
    private long awayMillis(Channel channel, long oldestMillis) {
        if (channel.consumerCount() > 0 || channel.isLinks) {
            return 0;
        }
        Feed feed = channel.feed;
        return feed == null ? oldestMillis : Math.max(0, Math.min(oldestMillis, core.nowMillis - feed.usedMillis));
    }

    private static List<GroupView.Partition> progressOf(Position position) {
        List<GroupView.Partition> partitions = new ArrayList<>();
        for (int lane = 0; lane < position.topic.partitionCount(); lane++) {
            Sequence partition = position.topic.partition(lane);
            long offset = Math.min(partition.endOffset(), partition.nextKept(position.finishedTo(lane)));
            partitions.add(new GroupView.Partition(offset, partition.endOffset(), partition.endOffset() - offset));
        }
        return partitions;
    }

    /** What a paused topic holds back is lag too. */
    private static long readyCount(Channel channel) {
        return channel.messageCount() + channel.topic.waitingCount();
    }

    private long oldestAgeMillis(Mailbox mailbox) {
        long oldest = 0;
        if (mailbox instanceof Queue queue) {
            for (Cursor cursor : queue.cursors) {
                oldest = Math.max(oldest, ages.ageMillis(cursor.sequence, cursor.nextUnsettled(0)));
            }
        } else {
            for (Sequence partition : mailbox.sequences()) {
                oldest = Math.max(oldest, ages.ageMillis(partition, 0));
            }
        }
        return oldest;
    }

    private Flow flow(@Nullable Traffic traffic) {
        return Traffic.flowOf(traffic, core.nowMillis);
    }
}
