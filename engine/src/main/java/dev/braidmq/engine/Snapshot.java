package dev.braidmq.engine;

import java.util.ArrayList;
import java.util.List;

/** Lists the changes that would rebuild a state, each after those that it refers to. */
final class Snapshot {
    private final List<Change> changes = new ArrayList<>();

    private Snapshot() {}

    static List<Change> of(State state) {
        Snapshot snapshot = new Snapshot();
        List<Change> changes = snapshot.changes;
        changes.add(new BrokerChanges.IdsUsed(state.nextId() - 1));
        if (state.upgradeFromFormat != 0) {
            changes.add(new UpgradeChanges.Pending(state.upgradeFromFormat));
        }
        state.users.values().forEach(user -> changes.add(new AccessChanges.UserSet(user)));
        state.secrets.forEach((user, secret) -> changes.add(new AccessChanges.SecretSet(user, secret)));
        state.vhosts.values().forEach(snapshot::addVhost);
        state.orphanedDelays
                .all()
                .forEach(gone ->
                        changes.add(new OrphanedDelays.Restored(gone.id, gone.vhost, gone.name, gone.delayedCount)));
        state.locators.snapshot(changes);
        state.timers.buckets().forEach(bucket -> changes.add(new TimerChanges.BucketAdded(bucket.id(), bucket.slot())));
        state.keyspace.snapshot(change -> changes.add(new KeyspaceHost.KeyChanged(change)));
        return changes;
    }

    private void addVhost(Vhost vhost) {
        changes.add(new AccessChanges.VhostAdded(vhost.name));
        changes.add(new AccessChanges.VhostSet(vhost, vhost.settings));
        vhost.permissions.forEach((user, granted) -> changes.add(new AccessChanges.Granted(vhost, user, granted)));
        vhost.policies.values().forEach(policy -> changes.add(new TopologyChanges.PolicySet(vhost, policy)));
        for (Queue queue : vhost.queues.values()) {
            changes.add(new TopologyChanges.MailboxDeclared(queue.id, vhost, queue.name, queue.spec));
            addProgress(queue);
        }
        for (Queue queue : vhost.unnamedQueues) {
            changes.add(
                    queue instanceof DeletedQueue deleted
                            ? DeadLetterChanges.DeletedOwing.snapshot(deleted)
                            : new UndeliverableStore.Opened(queue.id, vhost));
            addProgress(queue);
        }
        vhost.topics.values().forEach(this::addTopic);
        vhost.links.values().forEach(link -> changes.add(new LinkChanges.LinkAdded(link.id, vhost, link.spec)));
        vhost.groups.values().forEach(group -> GroupChanges.snapshot(group, changes));
        for (Exchange exchange : vhost.exchanges.values()) {
            changes.add(new TopologyChanges.ExchangeDeclared(exchange.id, vhost, exchange.name, exchange.spec));
            addDelays(exchange);
        }
        for (Exchange exchange : vhost.exchanges.values()) {
            exchange.bindings.forEach(binding -> changes.add(new TopologyChanges.Bound(binding)));
        }
    }

    private void addTopic(Topic topic) {
        changes.add(
                topic.madeOnFirstUse
                        ? new TopicChanges.TopicMade(topic.id, topic.vhost, topic.name, topic.spec.autoDelete())
                        : new TopologyChanges.MailboxDeclared(topic.id, topic.vhost, topic.name, topic.spec));
        changes.add(new TopicChanges.RoleSet(topic, topic.role));
        changes.add(new PartitionChanges.Shaped(topic, topic.shape(), topic.madeForGroups));
        if (!topic.attributes.isEmpty()) {
            changes.add(new AttributeChanges.TopicAttributesSet(topic, topic.attributes));
        }
        for (Channel channel : topic.channels.values()) {
            changes.add(new TopicChanges.ChannelMade(
                    channel.id,
                    topic,
                    channel.name,
                    channel.spec.autoDelete(),
                    channel.startOffsets(),
                    channel.lostCount));
            changes.add(new TopicChanges.TimersDisowned(channel, channel.timerId));
            addProgress(channel);
        }
        addProgress(topic);
        topic.reserves.forEach((lane, reserve) -> changes.add(new SpreadChanges.Reserved(topic, lane, reserve)));
        topic.fences.all().forEach(fence -> changes.add(new FenceChanges.FenceSet(topic, fence, false)));
        changes.add(new TopicChanges.Handed(topic, topic.handedTo()));
    }

    private void addProgress(Mailbox mailbox) {
        if (mailbox instanceof Queue queue) {
            queue.cursors.forEach(cursor -> changes.add(cursor.snapshot()));
            UpgradeChanges.UnorderedTimes.snapshot(queue, changes);
        }
        if (mailbox.paused) {
            changes.add(new TopicChanges.Paused(mailbox, true));
        }
        addDelays(mailbox);
    }

    private void addDelays(Destination destination) {
        if (destination.delayedCount > 0) {
            changes.add(new TimerChanges.DelaysCounted(destination, destination.delayedCount));
        }
    }
}
