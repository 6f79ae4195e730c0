package dev.braidmq.engine.catalog;

import dev.braidmq.engine.delivery.Dispatcher;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.group.ConsumeMode;
import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.Group;
import dev.braidmq.engine.group.GroupCoordinator;
import dev.braidmq.engine.group.OffsetCommits;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.settings.MessageRules;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicRetention;
import dev.braidmq.engine.undeliverable.UndeliverableLimits;
import dev.braidmq.engine.undeliverable.UndeliverableReason;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Describes destinations as they are at the engine's time. */
public final class Views {
    private static final ExchangeSpec DEFAULT_EXCHANGE =
            new ExchangeSpec(ExchangeType.DIRECT, true, false, false, Map.of());
    private final BrokerState state;
    private final EngineClock clock;
    private final Statistics statistics;
    private final Dispatchers dispatchers;
    private final GroupCoordinator coordinator;
    private final OffsetCommits commits;
    private final UndeliverableLimits undeliverableLimits;
    final Ages ages;

    public Views(
            BrokerState state,
            EngineClock clock,
            Statistics statistics,
            Dispatchers dispatchers,
            GroupCoordinator coordinator,
            OffsetCommits commits,
            UndeliverableLimits undeliverableLimits,
            Ages ages) {
        this.state = state;
        this.clock = clock;
        this.statistics = statistics;
        this.dispatchers = dispatchers;
        this.coordinator = coordinator;
        this.commits = commits;
        this.undeliverableLimits = undeliverableLimits;
        this.ages = ages;
    }

    /** What its members have read beyond its offsets, or what POP has made invisible, counts as unacknowledged. */
    GroupView group(ConsumerOffsets offsets) {
        Topic topic = offsets.topic();
        Group group = offsets.group();
        List<GroupView.Partition> partitions = progressOf(offsets);
        int members = (int) coordinator.members(group).stream()
                .filter(member -> member.expressions().containsKey(topic.name()))
                .count();
        long lag = 0;
        long read = 0;
        long oldest = 0;
        for (int lane = 0; lane < partitions.size(); lane++) {
            GroupView.Partition partition = partitions.get(lane);
            ConsumerOffsets.Commit commit = offsets.commitIn(lane);
            lag += partition.lag();
            if (offsets.isPopped()) {
                read += offsets.invisibleCount(lane, clock.nowMillis());
            } else if (commit != null && !commit.reset() && members > 0) {
                read += Math.max(0, Math.min(partition.lag(), commits.readTo(offsets, lane) - partition.offset()));
            }
            oldest = Math.max(oldest, ages.ageMillis(topic.partition(lane), partition.offset()));
        }
        return new GroupView(
                topic.vhost().name(),
                topic.name(),
                group.name(),
                GroupView.Kind.GROUP,
                offsets.isPopped() ? ConsumeMode.Kind.POP : ConsumeMode.Kind.PULL,
                group.modeIn(topic.name()).kind(),
                MessageRules.NONE,
                !group.settings().enabled(),
                new Backlog(lag - read, read, state.delays().countFor(topic), oldest, members),
                offsets.lostCount(),
                coordinator.awayMillis(offsets, clock.nowMillis()),
                coordinator.warning(group),
                partitions,
                Traffic.flowOf(commits.trafficOf(offsets), clock.uptimeMillis())
                        .withPublished(statistics.flowOf(topic).published()));
    }

    QueueView queue(Mailbox mailbox) {
        long bodyBytes = 0;
        for (Sequence sequence : mailbox.sequences()) {
            bodyBytes += sequence.bodyBytes();
        }
        long readyBytes = bodyBytes;
        long heldBytes = 0;
        if (mailbox instanceof Queue queue) {
            readyBytes = queue.cursors().stream().mapToLong(Cursor::readyBytes).sum();
            heldBytes = queue.cursors().stream().mapToLong(Cursor::heldBytes).sum();
            bodyBytes -=
                    queue.cursors().stream().mapToLong(Cursor::retainedBytes).sum();
        }
        return new QueueView(
                mailbox.vhost().name(),
                mailbox.name(),
                mailbox.type().toString(),
                mailbox.spec(),
                state.policies().inForceOn(mailbox),
                state.policies().operatorPolicyOn(mailbox),
                mailbox.settings().deadLetterExchange(),
                mailbox.rules(),
                mailbox.isPaused(),
                new Backlog(
                        mailbox.messageCount(),
                        mailbox instanceof Topic ? 0 : dispatchers.heldCount(mailbox),
                        state.delays().countFor(mailbox) + mailbox.deferredCount(),
                        mailbox.deferredCount(),
                        oldestAgeMillis(mailbox),
                        dispatchers.consumerCount(mailbox)),
                bodyBytes,
                readyBytes,
                heldBytes,
                mailbox.settings().deliveryLimit(),
                statistics.duplicatesOf(mailbox),
                statistics.flowOf(mailbox));
    }

    UndeliverableView undeliverable(Vhost vhost, String reason) {
        long count = 0;
        long sizeBytes = 0;
        long oldest = 0;
        for (Cursor cursor : state.undeliverable().cursorsFor(vhost, reason)) {
            count += cursor.readyCount();
            sizeBytes += cursor.readyBytes();
            oldest = Math.max(oldest, ages.ageMillis(cursor.sequence(), cursor.head()));
        }
        String explanation = reason.equals(Address.ANY_REASON)
                ? "a message had nowhere to go"
                : UndeliverableReason.labelled(reason).explanation();
        long leftMillis = count == 0 ? 0 : Math.max(0, undeliverableLimits.maxAgeMillis() - oldest);
        return new UndeliverableView(vhost.name(), reason, explanation, count, sizeBytes, oldest, leftMillis);
    }

    ExchangeView exchange(Exchange exchange) {
        return new ExchangeView(
                exchange.vhost().name(),
                exchange.name(),
                exchange.spec(),
                state.policies().inForceOn(exchange),
                exchange.bindings().size(),
                state.delays().countFor(exchange),
                statistics.flowOf(exchange));
    }

    ExchangeView defaultExchange(Vhost vhost) {
        int bindings =
                vhost.count(Address.Kind.QUEUE) + Catalog.streamsOf(vhost).size();
        return new ExchangeView(
                vhost.name(),
                "",
                DEFAULT_EXCHANGE,
                null,
                bindings,
                0,
                Traffic.flowOf(statistics.defaultExchangeTraffic(vhost), clock.uptimeMillis()));
    }

    TopicView topic(Topic topic) {
        List<TopicView.Partition> partitions = topic.sequences().stream()
                .map(kept -> new TopicView.Partition(kept.nextKept(0), kept.endOffset(), kept.size(), kept.bodyBytes()))
                .toList();
        long maxLag = 0;
        for (Channel channel : topic.channels().all()) {
            maxLag = Math.max(maxLag, readyCount(channel) + dispatchers.heldCount(channel) + channel.deferredCount());
        }
        for (ConsumerOffsets offsets : ConsumerOffsets.allIn(topic)) {
            maxLag = Math.max(
                    maxLag,
                    progressOf(offsets).stream()
                            .mapToLong(GroupView.Partition::lag)
                            .sum());
        }
        return new TopicView(
                topic.vhost().name(),
                topic.name(),
                topic.spec().arguments(),
                state.policies().inForceOn(topic),
                state.policies().operatorPolicyOn(topic),
                topic.rules(),
                topic.isPaused(),
                TopicRetention.maxAgeMillis(topic) == QueueSettings.NONE
                        ? null
                        : Long.valueOf(TopicRetention.maxAgeMillis(topic)),
                partitions,
                state.delays().countFor(topic),
                oldestAgeMillis(topic),
                dispatchers.consumerCount(topic),
                topic.channels().all().size() + topic.followers().size(),
                maxLag,
                statistics.duplicatesOf(topic),
                statistics.flowOf(topic));
    }

    GroupView channel(Channel channel) {
        Topic topic = channel.topic();
        List<GroupView.Partition> partitions = new ArrayList<>();
        for (int lane = 0; lane < topic.sequences().size(); lane++) {
            OffsetSet settled = channel.partitionCursor(lane).ownSettled();
            long end = topic.endOffset(lane);
            partitions.add(new GroupView.Partition(settled.nextAbsent(0), end, Math.max(0, end - settled.size())));
        }
        long oldestMillis = oldestAgeMillis(channel);
        return new GroupView(
                topic.vhost().name(),
                topic.name(),
                channel.name(),
                GroupView.Kind.CHANNEL,
                null,
                null,
                channel.rules(),
                channel.isPaused(),
                new Backlog(
                        readyCount(channel),
                        dispatchers.heldCount(channel),
                        channel.deferredCount()
                                + state.delays().countFor(channel)
                                + state.delays().countFor(topic),
                        channel.deferredCount(),
                        oldestMillis,
                        dispatchers.consumerCount(channel)),
                channel.lostCount(),
                awayMillis(channel, oldestMillis),
                null,
                partitions,
                statistics
                        .flowOf(channel)
                        .withPublished(statistics.flowOf(topic).published()));
    }

    /** Nothing is logged when a channel's consumer leaves, so from before the start only the backlog's age tells. */
    private long awayMillis(Channel channel, long oldestMillis) {
        if (dispatchers.consumerCount(channel) > 0 || channel.isLinks()) {
            return 0;
        }
        Dispatcher dispatcher = dispatchers.find(channel);
        return dispatcher == null
                ? oldestMillis
                : Math.max(0, Math.min(oldestMillis, clock.uptimeMillis() - dispatcher.usedMillis()));
    }

    private static List<GroupView.Partition> progressOf(ConsumerOffsets offsets) {
        List<GroupView.Partition> partitions = new ArrayList<>();
        for (int lane = 0; lane < offsets.topic().partitionCount(); lane++) {
            Sequence partition = offsets.topic().partition(lane);
            long offset = Math.min(partition.endOffset(), partition.nextKept(offsets.finishedTo(lane)));
            partitions.add(new GroupView.Partition(offset, partition.endOffset(), offsets.lagIn(lane)));
        }
        return partitions;
    }

    /** What a paused topic holds back is lag too. */
    private static long readyCount(Channel channel) {
        return channel.messageCount() + channel.topic().channels().waitingCount();
    }

    private long oldestAgeMillis(Mailbox mailbox) {
        long oldest = 0;
        if (mailbox instanceof Queue queue) {
            for (Cursor cursor : queue.cursors()) {
                oldest = Math.max(oldest, ages.ageMillis(cursor.sequence(), cursor.nextUnsettled(0)));
            }
        } else {
            for (Sequence partition : mailbox.sequences()) {
                oldest = Math.max(oldest, ages.ageMillis(partition, 0));
            }
        }
        return oldest;
    }
}
