package dev.braidmq.engine.partition;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.group.TopicRights;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.topic.Locators;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicChanges;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.topic.TopicMessages;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.topic.Widening;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A session's commands on topics for clients that choose partitions and offsets themselves. Rights are those of {@code
 * Topics}. The futures behave as {@code PendingRead} says.
 */
public final class Partitions {

    /**
     * A partition at one moment.
     *
     * @param startOffset the oldest offset that is kept, or the end
     * @param lastMillis when its newest message arrived, or 0
     */
    public record Extent(long startOffset, long endOffset, long lastMillis) {}

    /** Asks for the newest messages, up to a limit, that have a key and arrived between two times, inclusive. */
    public record KeyQuery(String key, long fromMillis, long toMillis, int limit) {}

    /** What the commands of all sessions work with. */
    public record Services(
            Scheduler scheduler, MessageBlobs blobs, TopicMessages messages, Widening widening, GroupServices groups) {}

    private final Services services;
    private final Rights rights;
    private final TopicRights topicRights;
    private final PendingReads reads;

    private final Vhost vhost;
    private final GroupServices groups;
    private final LastReads lastReads;

    public Partitions(Services services, Rights rights, TopicRights topicRights, PendingReads reads) {
        this.services = services;
        this.rights = rights;
        this.topicRights = topicRights;
        this.reads = reads;
        this.vhost = rights.vhost();
        this.groups = services.groups;
        this.lastReads = new LastReads(groups.clock());
    }

    /** Returns the shape of a topic that the user may read or write. */
    public Optional<TopicShape> shape(String name) {
        Topic topic = Topic.in(vhost, name);
        return topic == null || !topicRights.maySee(name) ? Optional.empty() : Optional.of(topic.shape());
    }

    /** Names the topics that the user may read or write, in order. That takes many turns if they are many. */
    public CompletableFuture<?> forEachTopic(Consumer<String> visitor) {
        return reads.visitByName(Topic.allIn(vhost), Topic::name, topic -> {
            if (!topic.isDeleted() && topicRights.maySee(topic.name())) {
                visitor.accept(topic.name());
            }
        });
    }

    /** Makes a topic, or changes one. Partitions can be added but not taken away. */
    public void declare(String name, TopicShape shape) {
        rights.requireOnTopic(Right.CONFIGURE, name);
        Topic topic = Topic.in(vhost, name);
        if (topic == null) {
            shape.validate();
            vhost.requireBelowQueueLimit(Address.Kind.TOPIC, name);
            groups.budget()
                    .requireRoom(Topic.priceOf(name, QueueSpec.PLAIN, shape.partitions(), true), "another topic");
            audit(Action.CREATE, groups.topics().makeForGroups(vhost, name, shape), shape);
            return;
        }
        groups.coordinator().requireNotSpreading(topic);
        shape.validate();
        if (shape.partitions() < topic.partitionCount()) {
            throw Refusal.precondition(vhost.describeTopic(name) + " has " + topic.partitionCount()
                    + " partitions, and none can be taken away; ask for at least as many, or delete it first");
        }
        services.widening.requireKeepsOrder(topic, shape.partitions());
        groups.budget().requireRoom(topic.priceOfWidening(shape.partitions()), "more partitions");
        int oldCount = topic.partitionCount();
        groups.clock().refresh();
        if (!shape.equals(topic.shape())) {
            audit(Action.CHANGE, topic, shape);
        }
        groups.recorder().record(new TopicChanges.Shaped(topic, shape, topic.isMadeForGroups()));
        services.widening.widened(topic, oldCount);
    }

    /** Returns the settings that a protocol keeps on a topic, which are none if the user cannot see such a topic. */
    public Map<String, Value> attributes(String name) {
        Topic topic = Topic.in(vhost, name);
        return topic == null || !(topicRights.maySee(name) || rights.may(Right.CONFIGURE, name))
                ? Map.of()
                : topic.attributes();
    }

    /** Replaces them. The caller bounds their size. */
    public void setAttributes(String name, Map<String, Value> attributes) {
        Topic topic = topicRights.topic(Right.CONFIGURE, name);
        if (!attributes.equals(topic.attributes())) {
            groups.budget().requireRoom(Sizes.of(attributes) - Sizes.of(topic.attributes()), "more attributes");
            groups.recorder().record(new TopicChanges.AttributesSet(topic, Map.copyOf(attributes)));
            rights.actor().did(Action.CHANGE.on(topic.address()).with("attributes", attributes, any -> false));
        }
    }

    /**
     * Makes a topic that is about to be published to, with so many partitions, if there is none. It refuses as
     * {@link #requireWritable} does.
     */
    public void openToWrite(String name, int partitionsIfNew) {
        topicRights.require(Right.WRITE, name);
        if (!vhost.hasTopic(name)) {
            if (topicRights.mayUseOwner(name)) {
                groups.coordinator().openOwnTopic(vhost, name);
            } else {
                declare(name, TopicShape.open(partitionsIfNew));
            }
        }
        requireWritable(name);
    }

    /** Returns a topic if the session may send to a partition of its choice there, or refuses. */
    public Topic requireWritable(String name) {
        Topic topic = topicRights.topic(Right.WRITE, name);
        if (!topic.isWritable()) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, vhost.describeTopic(name) + " is closed to senders");
        }
        return topic;
    }

    public Extent extent(String topic, int partition) {
        Sequence sequence = requireVisible(topic).requirePartition(partition);
        return new Extent(sequence.nextKept(0), sequence.endOffset(), sequence.lastTimeMillis());
    }

    public PartitionReader reader(String topic, int partition, String group) {
        return new PartitionReader(
                services, topicRights, lastReads, topicRights.topic(Right.READ, topic), partition, group);
    }
    /** Finds the first offset of a partition that arrived at or after a time, or the end. */
    public CompletableFuture<Long> offsetAt(String name, int partition, long timeMillis) {
        Topic topic = requireVisible(name);
        Sequence sequence = topic.requirePartition(partition);
        return reads.start(pending -> {
            topic.requireExists();
            long offset = pending.readerOf(sequence).offsetAt(timeMillis);
            return offset < 0 ? null : offset;
        });
    }
    /** Finds when the message at an offset arrived, or 0 if it is not kept. */
    public CompletableFuture<Long> timeAt(String name, int partition, long offset) {
        Topic topic = requireVisible(name);
        Sequence sequence = topic.requirePartition(partition);
        return reads.start(pending -> {
            if (topic.isDeleted() || !topic.keeps(partition, offset)) {
                return 0L;
            }
            Entry entry = pending.readerOf(sequence).entry(offset);
            return entry == null ? null : entry.timeMillis();
        });
    }

    /** Finds a message by its locator. It is valid while the future's callbacks run. */
    public CompletableFuture<TopicMessage> find(long locator) {
        return withMessage(locator, message -> message);
    }

    /** Finds messages by key, newest first. They are valid while the future's callbacks run. */
    public CompletableFuture<List<TopicMessage>> search(String name, KeyQuery query) {
        return reads.start(
                new KeySearch(services.messages, services.blobs, topicRights.topic(Right.READ, name), query));
    }
    /** Reads the message that a locator names, and acts on it in the same task. */
    public <T> CompletableFuture<T> withMessage(long locator, Function<TopicMessage, T> action) {
        Locators.Lane lane = services.messages.laneOf(locator, vhost);
        if (lane == null || lane.lane() == Topic.PREPARED_LANE) {
            throw noMessage(locator);
        }
        return reads.start(pending -> {
            topicRights.require(Right.READ, lane.topic().name());
            long offset = lane.keptOffset(locator);
            if (lane.topic().isDeleted() || offset < 0) {
                throw noMessage(locator);
            }
            TopicMessage message =
                    services.messages.read(lane.topic(), lane.lane(), offset, pending.readerOf(lane.sequence()));
            return message == null ? null : action.apply(message);
        });
    }

    private void audit(Action action, Topic topic, TopicShape shape) {
        rights.actor()
                .did(action.on(topic.address())
                        .with("partitions", shape.partitions())
                        .with("readable", shape.readable())
                        .with("writable", shape.writable()));
    }

    private Topic requireVisible(String name) {
        return topicRights.topic(topicRights.may(Right.WRITE, name) ? Right.WRITE : Right.READ, name);
    }

    private static Refusal noMessage(long locator) {
        return new Refusal(Refusal.Kind.NOT_FOUND, "no message is kept at " + locator);
    }
}
