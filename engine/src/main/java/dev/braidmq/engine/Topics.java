package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.view.DropReason;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A session's commands on topics and their channels, which are made on first use. Rights are checked against the
 * topic's name: configure to make, delete or pause it or its channels, write to publish, and read to consume or empty.
 * A consumer needs only read to make its own channel.
 */
public final class Topics {
    /** A topic or a channel, and whether it is to vanish with its last user if it has to be made. */
    public record Name(String text, boolean ephemeral) {}

    private final Session session;
    private final Core core;

    Topics(Session session) {
        this.session = session;
        this.core = session.core;
    }

    /** Returns the topics that the user may read or write, by name. */
    public List<TopicStatus> list() {
        return session.vhost.topics.values().stream()
                .filter(this::isVisible)
                .sorted(Comparator.comparing(topic -> topic.name))
                .map(TopicStatus::of)
                .toList();
    }

    public Optional<TopicStatus> status(String name) {
        return Optional.ofNullable(session.vhost.topics.get(name))
                .filter(this::isVisible)
                .map(TopicStatus::of);
    }

    /** Begins to publish messages that will arrive together or not at all. */
    public TopicBatch beginBatch(Name topic) {
        requireMayPublish(topic);
        return new TopicBatch(session, () -> openToWrite(topic));
    }

    /** Whether a topic is beyond its publish rate, for a client that has no connection to be held back on. */
    public boolean isOverRate(String name) {
        Topic topic = session.vhost.topics.get(name);
        return topic != null && topic.isOverRate(core.environment.clock().millis());
    }

    public void create(Name topic) {
        session.requireOnTopic(Right.CONFIGURE, topic.text);
        open(topic);
    }

    /** Makes a channel of a topic that exists. */
    public void createChannel(String topic, Name channel) {
        open(require(Right.CONFIGURE, topic), channel);
    }

    public void delete(String topic) {
        core.delete(require(Right.CONFIGURE, topic));
    }

    public void deleteChannel(String topic, String channel) {
        core.delete(require(Right.CONFIGURE, topic, channel));
    }

    /** A paused topic takes messages and hands none to its channels. */
    public void setPaused(String name, boolean paused) {
        Topic topic = require(Right.CONFIGURE, name);
        core.record(new TopicChanges.Paused(topic, paused));
        topic.channels.values().forEach(core::review);
    }

    /** A paused channel fills and delivers nothing. */
    public void setChannelPaused(String topic, String name, boolean paused) {
        Channel channel = require(Right.CONFIGURE, topic, name);
        core.record(new TopicChanges.Paused(channel, paused));
        core.review(channel);
    }

    /** Makes a topic as declaring a stream does, even if a queue has its name, and returns whether it is new. */
    public boolean declare(String name, QueueSpec spec) {
        session.requireOnTopic(Right.CONFIGURE, name);
        Topic existing = session.vhost.topics.get(name);
        if (existing != null) {
            Setting.requireSame(spec.arguments(), existing.spec.arguments(), session.vhost.describeTopic(name));
            keepAsStream(core, existing);
            return false;
        }
        if (name.startsWith(Exchanges.RESERVED_PREFIX)) {
            throw Exchanges.reserved("topic", name);
        }
        Queues.validate(spec, session.vhost.describeTopic(name));
        core.record(new TopologyChanges.MailboxDeclared(core.state.nextId(), session.vhost, name, spec));
        setRole(core, require(Right.CONFIGURE, name), StreamRole.SHARED);
        LinkFeed.reviewAll(core, session.vhost);
        return true;
    }

    /** Says how far commands on queues reach a topic, unless a queue has its name, which keeps it hidden. */
    static void setRole(Core core, Topic topic, StreamRole role) {
        if (topic.role != role && !topic.vhost.queues.containsKey(topic.name)) {
            core.record(new TopicChanges.RoleSet(topic, role));
        }
    }

    /** Hears that a mailbox was declared again. If it is a topic that another protocol made, it loses that one's age limit. */
    static void keepAsStream(Core core, Mailbox declared) {
        if (declared instanceof Topic topic && topic.madeOnFirstUse && topic.survivesRestart()) {
            core.record(new TopicChanges.StreamDeclared(topic));
        }
    }

    /** Drops all that a topic retains, for every reader, and returns how many messages that was. */
    public long purge(String name) {
        Topic topic = require(Right.CONFIGURE, name);
        long count = topic.messageCount();
        session.countDropped(DropReason.PURGED, count);
        topic.positions.values().forEach(position -> position.recordProposed(core));
        for (int lane = 0; lane < topic.sequences().size(); lane++) {
            Sequence partition = topic.partition(lane);
            if (partition.size() > 0) {
                OffsetSet kept = partition.copyOfReleased().absentBelow(partition.endOffset());
                core.record(new MessageChanges.Trimmed(topic, lane, kept, partition.bodyBytes()));
            }
        }
        return count;
    }

    /** Drops what the topic has not handed to its channels. */
    public void empty(String name) {
        Topic topic = require(Right.READ, name);
        session.countDropped(DropReason.PURGED, topic.waitingCount());
        core.record(new TopicChanges.TopicEmptied(topic));
        core.review(topic);
    }

    /** Drops all that a channel has not finished: what is ready, held by its consumers, or deferred by them. */
    public void emptyChannel(String topic, String name) {
        Channel channel = require(Right.READ, topic, name);
        session.countDropped(DropReason.PURGED, channel.leaseCount + channel.delayedCount);
        core.feedOf(channel).everyone().forEach(subscription -> subscription.leases.settleAllOf(subscription));
        core.purge(channel);
        core.record(new TopicChanges.TimersDisowned(channel, core.state.nextId()));
    }

    Channel openToRead(Name topic, Name channel) {
        session.requireOnTopic(Right.READ, topic.text);
        return open(open(topic), channel);
    }

    private Topic openToWrite(Name topic) {
        session.requireOnTopic(Right.WRITE, topic.text);
        return open(topic);
    }

    private void requireMayPublish(Name topic) {
        session.requireOnTopic(Right.WRITE, topic.text);
        if (!session.vhost.topics.containsKey(topic.text)) {
            session.requireOnTopic(Right.CONFIGURE, topic.text);
        }
    }

    private Topic open(Name name) {
        Topic topic = session.vhost.topics.get(name.text);
        if (topic != null) {
            return topic;
        }
        session.requireOnTopic(Right.CONFIGURE, name.text);
        long id = core.state.nextId();
        core.record(new TopicChanges.TopicMade(id, session.vhost, name.text, name.ephemeral));
        LinkFeed.reviewAll(core, session.vhost);
        return core.state.require(id, Topic.class);
    }

    private Channel open(Topic topic, Name name) {
        Channel channel = topic.channels.get(name.text);
        if (channel != null) {
            return channel;
        }
        long id = core.state.nextId();
        core.record(new TopicChanges.ChannelMade(id, topic, name.text, name.ephemeral, topic.handedTo(), 0));
        return core.state.require(id, Channel.class);
    }

    private boolean isVisible(Topic topic) {
        return session.may(Right.READ, topic.name) || session.may(Right.WRITE, topic.name);
    }

    private Topic require(Right right, String name) {
        session.requireOnTopic(right, name);
        Topic topic = session.vhost.topics.get(name);
        if (topic == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no " + session.vhost.describeTopic(name));
        }
        return topic;
    }

    Channel require(Right right, String topic, String name) {
        Channel channel = require(right, topic).channels.get(name);
        if (channel == null) {
            throw new Refusal(
                    Refusal.Kind.NOT_FOUND, "no channel '" + name + "' of " + session.vhost.describeTopic(topic));
        }
        return channel;
    }
}
