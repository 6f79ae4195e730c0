package dev.braidmq.engine.topic;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.MailboxChanges;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.settings.RuleChange;
import dev.braidmq.engine.settings.Setting;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.SessionTraffic;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A session's commands on topics and their channels, which are made on first use. Rights are checked against the
 * topic's name: configure to make, delete or pause it or its channels, write to publish, and read to consume or empty.
 * A consumer needs only read to make its own channel.
 */
public final class Topics {

    /** A topic or a channel, and whether it is to vanish with its last user if it has to be made. */
    public record Name(String text, boolean ephemeral) {}

    /** What the commands of all sessions work with. */
    public record Services(
            Recorder recorder,
            MemoryBudget budget,
            EngineClock clock,
            TopicManager manager,
            Dispatchers dispatchers,
            CursorProgress progress,
            Delays delays,
            TopicRetention.Groups groups) {}

    private final Services services;
    private final Rights rights;
    private final SessionTraffic traffic;

    private final Vhost vhost;
    private final PendingReads reads;

    public Topics(Services services, Rights rights, SessionTraffic traffic, PendingReads reads) {
        this.reads = reads;
        this.services = services;
        this.rights = rights;
        this.traffic = traffic;
        this.vhost = rights.vhost();
    }

    /** Describes the topics that the user may read or write, by name. That takes many turns if they are many. */
    public CompletableFuture<?> forEach(java.util.function.Consumer<TopicStatus> visitor) {
        return reads.visitByName(Topic.allIn(vhost), Topic::name, topic -> {
            if (!topic.isDeleted() && isVisible(topic)) {
                visitor.accept(statusOf(topic));
            }
        });
    }

    public Optional<TopicStatus> status(String name) {
        return Optional.ofNullable(Topic.in(vhost, name))
                .filter(this::isVisible)
                .map(this::statusOf);
    }

    /**
     * Adds a consumer of a topic's channel to a set of leases, making either if need be. Its window is 0 until it is
     * set.
     */
    public Subscription subscribe(Leases leases, Name topic, Name channel, long leaseMillis, Consumer consumer) {
        services.clock.refresh();
        rights.requireOnTopic(Right.READ, topic.text);
        leases.requireRoomForConsumer(consumer);
        if (!vhost.hasTopic(topic.text)) {
            rights.requireOnTopic(Right.CONFIGURE, topic.text);
            requireRoom(topic.text, priceOf(topic) + Channel.priceOf(channel.text, 1));
        }
        Subscription subscription = leases.subscribe(
                services.dispatchers.of(open(open(topic), channel)),
                new ConsumeOptions(0, false, false, Map.of()),
                consumer);
        subscription.setLeaseMillis(leaseMillis > 0 ? leaseMillis : QueueSettings.NONE);
        subscription.setWindow(0);
        return subscription;
    }

    public void create(Name topic) {
        rights.requireOnTopic(Right.CONFIGURE, topic.text);
        open(topic);
    }

    /** Makes a channel of a topic that exists. */
    public void createChannel(String topic, Name channel) {
        open(require(Right.CONFIGURE, topic), channel);
    }

    public void delete(String name) {
        Topic topic = require(Right.CONFIGURE, name);
        rights.actor().did(Action.DELETE.on(topic.address()).with("messages", topic.messageCount()));
        services.manager.delete(topic);
    }

    public void deleteChannel(String topic, String name) {
        Channel channel = require(Right.CONFIGURE, topic, name);
        rights.actor().did(Action.DELETE.on(channel.address()).with("messages", channel.messageCount()));
        services.manager.deleteChannel(channel);
    }

    /** A paused topic takes messages and hands none to its channels. */
    public void setPaused(String name, boolean paused) {
        Topic topic = require(Right.CONFIGURE, name);
        rights.actor().paused(topic.address(), topic.isPaused(), paused);
        services.recorder.record(new MailboxChanges.Paused(topic, paused));
        topic.channels().all().forEach(services.dispatchers::review);
    }

    /** A paused channel fills and delivers nothing. */
    public void setChannelPaused(String topic, String name, boolean paused) {
        Channel channel = require(Right.CONFIGURE, topic, name);
        rights.actor().paused(channel.address(), channel.isPaused(), paused);
        services.recorder.record(new MailboxChanges.Paused(channel, paused));
        services.dispatchers.review(channel);
    }

    /** Makes a topic as declaring a stream does, even if a queue has its name, and returns whether it is new. */
    public boolean declare(String name, QueueSpec spec) {
        rights.requireOnTopic(Right.CONFIGURE, name);
        Topic existing = Topic.in(vhost, name);
        if (existing != null) {
            Setting.requireSame(spec.arguments(), existing.spec().arguments(), vhost.describeTopic(name));
            boolean wasAnothers = existing.isMadeOnFirstUse();
            services.manager.keepAsStream(existing);
            if (wasAnothers && !existing.isMadeOnFirstUse()) {
                rights.actor().did(Action.CHANGE.on(existing.address()).with("retention", "stream"));
            }
            return false;
        }
        if (name.startsWith(Names.RESERVED_PREFIX)) {
            throw Names.reserved("topic", name);
        }
        spec.validate(vhost.describeTopic(name));
        requireRoom(name, services.manager.priceOf(name, spec));
        services.manager.setRole(services.manager.declare(vhost, name, spec), StreamRole.SHARED);
        rights.actor().did(spec.toEvent(Address.of(Address.Kind.TOPIC, name)));
        return true;
    }

    /** Changes how a topic and its channels treat keys and retries, and makes it if need be. */
    public void changeRules(Name topic, RuleChange change) {
        rights.requireOnTopic(Right.CONFIGURE, topic.text);
        QueueSpec.validateRules(change.given(), QueueType.STREAM, vhost.describeTopic(topic.text));
        services.manager.changeRules(open(topic), change, rights.actor());
    }

    /** Does the same for one channel. */
    public void changeRules(Name topic, Name channel, RuleChange change) {
        rights.requireOnTopic(Right.CONFIGURE, topic.text);
        Channel.validateRules(change.given(), "channel '" + channel.text + "' of " + vhost.describeTopic(topic.text));
        services.manager.changeRules(open(open(topic), channel), change, rights.actor());
    }

    /** Drops all that a topic retains, for every reader, and returns how many messages that was. */
    public long purge(String name) {
        Topic topic = require(Right.CONFIGURE, name);
        long count = topic.messageCount();
        traffic.countDropped(DropReason.PURGED, count);
        rights.actor().purged(topic.address(), "retained", count);
        services.groups.recordCommits(topic);
        for (int lane = 0; lane < topic.sequences().size(); lane++) {
            Sequence partition = topic.partition(lane);
            if (partition.size() > 0) {
                OffsetSet kept = partition.copyOfReleased().absentBelow(partition.endOffset());
                services.recorder.record(new TopicChanges.Trimmed(topic, lane, kept, partition.bodyBytes()));
            }
        }
        topic.channels().all().forEach(services.progress::forgetKeys);
        return count;
    }

    /** Drops what the topic has not handed to its channels. */
    public void empty(String name) {
        Topic topic = require(Right.READ, name);
        traffic.countDropped(DropReason.PURGED, topic.channels().waitingCount());
        rights.actor().purged(topic.address(), "waiting", topic.channels().waitingCount());
        services.recorder.record(new ChannelChanges.TopicEmptied(topic));
        services.dispatchers.review(topic);
    }

    /** Drops all that a channel has not finished: what is ready, held by its consumers, or deferred by them. */
    public void emptyChannel(String topic, String name) {
        Channel channel = require(Right.READ, topic, name);
        long unready = services.dispatchers.heldCount(channel) + services.delays.countFor(channel);
        traffic.countDropped(DropReason.PURGED, unready);
        rights.actor()
                .purged(channel.address(), "unfinished", channel.messageCount() + channel.deferredCount() + unready);
        services.dispatchers
                .of(channel)
                .consumers()
                .forEach(subscription -> subscription.leases().settleAllOf(subscription));
        services.progress.purge(channel);
        services.delays.dropAll(channel);
    }

    /** Returns a topic that is about to be published to, making it if need be. */
    public Topic openToWrite(Name topic) {
        rights.requireOnTopic(Right.WRITE, topic.text);
        return open(topic);
    }

    /** Refuses unless the session may publish to a topic, and make it if it is missing. */
    public void requireMayPublish(Name topic) {
        rights.requireOnTopic(Right.WRITE, topic.text);
        if (!vhost.hasTopic(topic.text)) {
            rights.requireOnTopic(Right.CONFIGURE, topic.text);
            requireRoom(topic.text, priceOf(topic));
        }
    }

    public Channel require(Right right, String topic, String name) {
        Channel channel = require(right, topic).channels().find(name);
        if (channel == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no channel '" + name + "' of " + vhost.describeTopic(topic));
        }
        return channel;
    }

    private Topic open(Name name) {
        Topic topic = Topic.in(vhost, name.text);
        if (topic != null) {
            return topic;
        }
        rights.requireOnTopic(Right.CONFIGURE, name.text);
        requireRoom(name.text, priceOf(name));
        return created(services.manager.makeForChannels(vhost, name.text, name.ephemeral), name);
    }

    private Channel open(Topic topic, Name name) {
        Channel channel = topic.channels().find(name.text);
        if (channel != null) {
            return channel;
        }
        services.budget.requireRoom(Channel.priceOf(name.text, topic.partitionCount()), "another channel");
        return created(
                services.manager.makeChannel(
                        topic, name.text, name.ephemeral, topic.channels().handedTo()),
                name);
    }

    private <T extends Mailbox> T created(T made, Name name) {
        rights.actor().did(Action.CREATE.on(made.address()).with("ephemeral", name.ephemeral));
        return made;
    }

    private void requireRoom(String newTopic, long priceBytes) {
        vhost.requireBelowQueueLimit(Address.Kind.TOPIC, newTopic);
        services.budget.requireRoom(priceBytes, "another topic");
    }

    private static long priceOf(Name topic) {
        return Topic.priceOf(topic.text, QueueSpec.PLAIN, 1, false);
    }

    private TopicStatus statusOf(Topic topic) {
        return TopicStatus.of(topic, services.dispatchers, services.delays);
    }

    private boolean isVisible(Topic topic) {
        return rights.may(Right.READ, topic.name()) || rights.may(Right.WRITE, topic.name());
    }

    private Topic require(Right right, String name) {
        rights.requireOnTopic(right, name);
        return Topic.require(vhost, name);
    }
}
