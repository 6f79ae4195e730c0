package dev.braidmq.engine.topic;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.MailboxChanges;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.queue.CursorChanges;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import java.util.Collection;
import java.util.List;

/** The topics' share of the durable state. They are found through their vhost: see {@link Topic#in}. */
@Durable
public final class TopicTable implements DurableState, DestinationTable.Listener {
    private final DestinationTable destinations;

    private final Locators locators = new Locators();

    public TopicTable(DestinationTable destinations) {
        this.destinations = destinations;
        destinations.listen(this);
    }

    public Locators locators() {
        return locators;
    }
    /** Returns the record that declares a stream, with as many partitions as its arguments ask for. */
    public Change declarationOf(long id, Vhost vhost, String name, QueueSpec spec) {
        return new TopicChanges.Declared(
                destinations,
                id,
                vhost,
                name,
                spec,
                QueueSettings.of(spec, null).partitions());
    }

    @Override
    public void register(RecordTypes types) {
        TopicChanges.register(types, destinations);
        ChannelChanges.register(types, destinations);
        SpreadChanges.register(types, destinations);
        LookupChanges.register(types, destinations, locators);
    }

    @Override
    public void snapshot(Snapshot changes) {
        destinations.all(Topic.class).forEach(topic -> snapshot(topic, changes));
        locators.snapshot(changes);
    }

    @Override
    public void checkInvariants() {
        for (Topic topic : destinations.all(Topic.class)) {
            Invariants.require(
                    topic.role() == StreamRole.HIDDEN || !topic.vhost().hasQueue(topic.name()),
                    "a queue hides the topic of its name",
                    topic::describe);
            for (int lane = 0; lane < topic.partitionCount(); lane++) {
                Invariants.require(
                        topic.channels().handedTo(lane) <= topic.endOffset(lane),
                        "only messages that exist are handed to channels",
                        topic::describe);
                long before = 0;
                for (Fences.Fence fence : topic.fences().all()) {
                    Invariants.require(
                            before <= fence.end(lane) && fence.end(lane) <= topic.endOffset(lane),
                            "fences are in order and within the partitions",
                            topic::describe);
                    before = fence.end(lane);
                }
            }
            for (Channel channel : topic.channels().all()) {
                Invariants.require(
                        !channel.isDeleted() && channel.startOffsets().size() == topic.partitionCount(),
                        "a channel follows every partition",
                        channel::describe);
            }
        }
    }

    @Applies
    @Override
    public void startEpoch() {
        for (Topic topic : destinations.all(Topic.class)) {
            topic.spreadCopies().dropStaged();
        }
    }
    /** A queue hides the topic of its name from the commands on queues, whichever came first. */
    @Applies
    @Override
    public void added(Destination destination) {
        Topic namesake = Topic.in(destination.vhost(), destination.name());
        if (namesake != null && destination.vhost().hasQueue(destination.name())) {
            namesake.setRole(StreamRole.HIDDEN);
        }
    }

    @Applies
    @Override
    public void deleted(Destination destination, boolean asked, Collection<Destination> alsoDeleted) {
        if (destination instanceof Topic topic) {
            locators.remove(topic);
        }
    }

    /** The record that makes such a mailbox holds no arguments. */
    private static void snapshotRules(Mailbox mailbox, Snapshot changes) {
        if (!mailbox.spec().ruleArguments().isEmpty()) {
            changes.add(new MailboxChanges.ArgumentsSet(mailbox, mailbox.spec().arguments()));
        }
    }

    private void snapshot(Topic topic, Snapshot changes) {
        changes.add(
                topic.isMadeOnFirstUse()
                        ? new TopicChanges.MadeOnFirstUse(
                                destinations,
                                topic.id(),
                                topic.vhost(),
                                topic.name(),
                                topic.spec().autoDelete())
                        : new TopicChanges.Declared(
                                destinations,
                                topic.id(),
                                topic.vhost(),
                                topic.name(),
                                topic.spec(),
                                topic.partitionCount()));
        if (topic.isMadeOnFirstUse()) {
            snapshotRules(topic, changes);
        }
        changes.add(new TopicChanges.RoleSet(topic, topic.role()));
        changes.add(new TopicChanges.Shaped(topic, topic.shape(), topic.isMadeForGroups()));
        if (!topic.attributes().isEmpty()) {
            changes.add(new TopicChanges.AttributesSet(topic, topic.attributes()));
        }
        for (Channel channel : topic.channels().all()) {
            changes.add(new ChannelChanges.Made(
                    destinations,
                    channel.id(),
                    topic,
                    channel.name(),
                    channel.spec().autoDelete(),
                    channel.startOffsets(),
                    channel.lostCount()));
            snapshotRules(channel, changes);
        }
        CursorChanges.snapshot(List.copyOf(topic.channels().all()), changes);
        if (topic.isPaused()) {
            changes.add(new MailboxChanges.Paused(topic, true));
        }
        topic.spreadCopies().snapshot(changes);
        topic.fences().all().forEach(fence -> changes.add(new TopicChanges.FenceSet(topic, fence, false)));
        changes.add(new ChannelChanges.Handed(topic, topic.channels().handedTo()));
    }
}
