package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.message.Text;
import dev.braidmq.engine.message.Value;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * A session's commands on topics for clients that choose partitions and offsets themselves. Rights are those of {@link
 * Topics}. The futures behave as {@link Errand} says.
 */
public final class Partitions {
    /** In UTF-8. */
    static final int MAX_NAME_BYTES = 255;

    /**
     * A partition at one moment.
     *
     * @param startOffset the oldest offset that is kept, or the end
     * @param lastMillis when its newest message arrived, or 0
     */
    public record Extent(long startOffset, long endOffset, long lastMillis) {}

    /** Asks for the newest messages, up to a limit, that have a key and arrived between two times, inclusive. */
    public record KeyQuery(String key, long fromMillis, long toMillis, int limit) {}

    private final Session session;
    private final Core core;

    /** The topics in which the session has picked a partition to send to. */
    private final Map<Topic, Fences.Sender> sentTo = new WeakHashMap<>(0);

    Partitions(Session session) {
        this.session = session;
        this.core = session.core;
    }

    /** Returns the shape of a topic that the user may read or write. */
    public Optional<TopicShape> shape(String name) {
        Topic topic = session.vhost.topics.get(name);
        return topic == null || !session.rights.maySee(name) ? Optional.empty() : Optional.of(topic.shape());
    }

    /** Returns the names of the topics that the user may read or write, in order. */
    public List<String> topicNames() {
        return session.vhost.topics.keySet().stream()
                .filter(session.rights::maySee)
                .sorted()
                .toList();
    }

    /** Makes a topic, or changes one. Partitions can be added but not taken away. */
    public void declare(String name, TopicShape shape) {
        session.requireOnTopic(Right.CONFIGURE, name);
        Topic topic = session.vhost.topics.get(name);
        if (topic == null) {
            make(name, shape);
            return;
        }
        topic.requireNotSpreading();
        requireCount(shape);
        if (shape.partitions() < topic.partitionCount()) {
            throw Refusal.precondition(session.vhost.describeTopic(name) + " has " + topic.partitionCount()
                    + " partitions, and none can be taken away; ask for at least as many, or delete it first");
        }
        requireWideningKeepsOrder(topic, shape.partitions());
        int oldCount = topic.partitionCount();
        core.readClock();
        core.record(new PartitionChanges.Shaped(topic, shape, topic.madeForGroups));
        topic.feed(core).setFence(topic.fences.afterWidening(oldCount, core.nowMillis));
        core.review(topic);
    }

    /** Returns the settings that a protocol keeps on a topic, which are none if the user cannot see such a topic. */
    public Map<String, Value> attributes(String name) {
        Topic topic = session.vhost.topics.get(name);
        return topic == null || !(session.rights.maySee(name) || session.may(Right.CONFIGURE, name))
                ? Map.of()
                : topic.attributes;
    }

    /** Replaces them. The caller bounds their size. */
    public void setAttributes(String name, Map<String, Value> attributes) {
        Topic topic = require(Right.CONFIGURE, name);
        if (!attributes.equals(topic.attributes)) {
            core.record(new AttributeChanges.TopicAttributesSet(topic, Map.copyOf(attributes)));
        }
    }

    /** Begins to publish to a topic, which is made with so many partitions if there is none. */
    public TopicBatch beginBatch(String name, int partitionsIfNew) {
        session.rights.require(Right.WRITE, name);
        if (!session.vhost.topics.containsKey(name)) {
            if (session.rights.mayUseOwner(name)) {
                openOwned(name);
            } else {
                declare(name, TopicShape.open(partitionsIfNew));
            }
        }
        requireWritable(name);
        return new TopicBatch(session, () -> requireWritable(name));
    }

    public Extent extent(String topic, int partition) {
        Sequence sequence = requireVisible(topic).requirePartition(partition);
        return new Extent(sequence.nextKept(0), sequence.endOffset(), sequence.lastTimeMillis());
    }

    public PartitionReader reader(String topic, int partition, String group) {
        return new PartitionReader(session, require(Right.READ, topic), partition, group);
    }

    /** Finds the first offset of a partition that arrived at or after a time, or the end. */
    public CompletableFuture<Long> offsetAt(String name, int partition, long timeMillis) {
        Topic topic = requireVisible(name);
        Sequence sequence = topic.requirePartition(partition);
        return Errand.start(session, errand -> {
            SequenceReader reader = core.store.reader(sequence, errand::wake);
            return () -> {
                topic.requireExists();
                long offset = reader.offsetAt(timeMillis);
                return offset < 0 ? null : offset;
            };
        });
    }

    /** Finds when the message at an offset arrived, or 0 if it is not kept. */
    public CompletableFuture<Long> timeAt(String name, int partition, long offset) {
        Topic topic = requireVisible(name);
        Sequence sequence = topic.requirePartition(partition);
        return Errand.start(session, errand -> {
            SequenceReader reader = core.store.reader(sequence, errand::wake);
            return () -> {
                if (topic.deleted || !topic.keeps(partition, offset)) {
                    return 0L;
                }
                Entry entry = reader.entry(offset);
                return entry == null ? null : entry.timeMillis();
            };
        });
    }

    /** Finds a message by its locator. It is valid while the future's callbacks run. */
    public CompletableFuture<TopicMessage> find(long locator) {
        return withMessage(locator, message -> message);
    }

    /** Finds messages by key, newest first. They are valid while the future's callbacks run. */
    public CompletableFuture<List<TopicMessage>> search(String name, KeyQuery query) {
        Topic topic = require(Right.READ, name);
        return Errand.start(session, errand -> new KeySearch(core, errand, topic, query));
    }

    /** Reads the message that a locator names, and acts on it in the same task. */
    <T> CompletableFuture<T> withMessage(long locator, Function<TopicMessage, T> action) {
        Locators.Lane lane = core.state.locators.find(locator);
        if (lane == null || lane.lane() == Topic.PREPARED_LANE || lane.topic().vhost != session.vhost) {
            throw noMessage(locator);
        }
        return Errand.start(session, errand -> {
            SequenceReader reader = core.store.reader(lane.sequence(), errand::wake);
            return () -> {
                session.rights.require(Right.READ, lane.topic().name);
                long offset = lane.keptOffset(locator);
                if (lane.topic().deleted || offset < 0) {
                    throw noMessage(locator);
                }
                TopicMessage message = TopicMessage.read(core, lane.topic(), lane.lane(), offset, reader);
                return message == null ? null : action.apply(message);
            };
        });
    }

    /** Hears that the session is about to send to a partition of its own choice. */
    void sendingTo(Topic topic, int partition) {
        Fences.Sender sender = sentTo.computeIfAbsent(topic, absent -> new Fences.Sender());
        topic.feed(core).setFence(topic.fences.beforeSending(sender, partition, core.nowMillis));
    }

    /**
     * Refuses a count that moves keys among the old partitions while senders pick partitions themselves. Nothing shows
     * when such a sender goes over to the new count, so no fence could be set there.
     */
    void requireWideningKeepsOrder(Topic topic, int count) {
        int oldCount = topic.partitionCount();
        if (count % oldCount != 0
                && core.sessions.stream()
                        .anyMatch(other -> other.partitions().sentTo.containsKey(topic))) {
            throw Refusal.precondition("producers that pick partitions themselves are connected to "
                    + topic.vhost.describeTopic(topic.name) + ", and their keys would lose their order in going from "
                    + oldCount + " partitions to " + count + "; ask for a multiple of " + oldCount
                    + ", or stop the producers first");
        }
    }

    /** Returns one of a group's own topics, making it if need be. Retries are the group's backlog even before it reads any. */
    Topic openOwned(String name) {
        Topic found = session.vhost.topics.get(name);
        Topic topic = found != null ? found : make(name, TopicShape.open(1));
        Group owner = name.startsWith(Group.RETRY_PREFIX) ? session.vhost.groups.get(Group.ownerOf(name)) : null;
        if (owner != null && !topic.positions.containsKey(owner)) {
            core.record(new GroupChanges.Committed(topic, owner, 0, 0, false, core.nowMillis));
        }
        return topic;
    }

    Topic require(Right right, String name) {
        session.rights.require(right, name);
        Topic topic = session.vhost.topics.get(name);
        if (topic == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no " + session.vhost.describeTopic(name));
        }
        return topic;
    }

    private Topic requireVisible(String name) {
        return require(session.rights.may(Right.WRITE, name) ? Right.WRITE : Right.READ, name);
    }

    private Topic requireWritable(String name) {
        Topic topic = require(Right.WRITE, name);
        if (!topic.writable) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, session.vhost.describeTopic(name) + " is closed to senders");
        }
        return topic;
    }

    private Topic make(String name, TopicShape shape) {
        if (name.isEmpty() || Text.encode(name).length > MAX_NAME_BYTES) {
            throw Refusal.precondition("a topic's name must have 1 to " + MAX_NAME_BYTES + " bytes");
        }
        requireCount(shape);
        long id = core.state.nextId();
        core.record(new TopicChanges.TopicMade(id, session.vhost, name, false));
        Topic topic = core.state.require(id, Topic.class);
        core.record(new PartitionChanges.Shaped(topic, shape, true));
        LinkFeed.reviewAll(core, session.vhost);
        return topic;
    }

    private static void requireCount(TopicShape shape) {
        if (shape.partitions() < 1 || shape.partitions() > TopicShape.MAX_PARTITIONS) {
            throw Refusal.precondition(
                    "a topic must have 1 to " + TopicShape.MAX_PARTITIONS + " partitions, not " + shape.partitions());
        }
    }

    private static Refusal noMessage(long locator) {
        return new Refusal(Refusal.Kind.NOT_FOUND, "no message is kept at " + locator);
    }
}
