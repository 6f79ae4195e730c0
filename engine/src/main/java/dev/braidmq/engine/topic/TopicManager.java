package dev.braidmq.engine.topic;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.policy.Policies;
import dev.braidmq.engine.queue.DeadLetterHandler;
import dev.braidmq.engine.queue.QueueDeletion;
import dev.braidmq.engine.queue.StreamHandler;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.RuleChange;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.DeclarationListener;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import java.util.List;
import java.util.Map;

/** Makes and deletes topics and channels, on the engine's own authority. */
public final class TopicManager implements StreamHandler {
    private final Recorder recorder;
    private final DestinationTable destinations;
    private final TopicTable table;
    private final Policies policies;
    private final Dispatchers dispatchers;
    private final Delays delays;
    private final Statistics statistics;
    private final QueueDeletion queueDeletion;
    private final DeadLetterHandler deadLetters;
    private final DeclarationListener listener;

    public TopicManager(
            Recorder recorder,
            DestinationTable destinations,
            TopicTable table,
            Policies policies,
            Dispatchers dispatchers,
            Delays delays,
            Statistics statistics,
            QueueDeletion queueDeletion,
            DeadLetterHandler deadLetters,
            DeclarationListener listener) {
        this.recorder = recorder;
        this.destinations = destinations;
        this.table = table;
        this.policies = policies;
        this.dispatchers = dispatchers;
        this.delays = delays;
        this.statistics = statistics;
        this.queueDeletion = queueDeletion;
        this.deadLetters = deadLetters;
        this.listener = listener;
    }

    @Override
    public long priceOf(String name, QueueSpec spec) {
        return Topic.priceOf(name, spec, QueueSettings.of(spec, null).partitions(), false);
    }

    @Override
    public Topic declare(Vhost vhost, String name, QueueSpec spec) {
        long id = destinations.nextId();
        recorder.record(table.declarationOf(id, vhost, name, spec));
        return announce(destinations.require(id, Topic.class));
    }

    @Override
    public void declareAgain(Mailbox topic, Map<String, Value> added) {
        keepAsStream((Topic) topic);
        addArguments((Topic) topic, added);
        setRole((Topic) topic, StreamRole.DECLARED);
    }

    /** Gives a topic arguments that have no effect. One that still goes by another protocol's rules keeps none. */
    public void addArguments(Topic topic, Map<String, Value> added) {
        if (!added.isEmpty() && !topic.isMadeOnFirstUse()) {
            recorder.record(new TopicChanges.ArgumentsAdded(topic, added));
        }
    }

    void changeRules(Mailbox topicOrChannel, RuleChange change, Actor by) {
        policies.changeRules(topicOrChannel, change, by);
    }

    /** Gives a new topic or channel, whose record holds no arguments, those for keys and retries. */
    public void giveRules(Mailbox made, Map<String, Value> rules) {
        if (!rules.isEmpty()) {
            policies.setArguments(made, made.spec().with(rules).arguments());
        }
    }

    /** Makes a topic that waits for its first channel. */
    public Topic makeForChannels(Vhost vhost, String name, boolean ephemeral) {
        return announce(makeOnFirstUse(vhost, name, ephemeral));
    }
    /** Makes a topic that is read by partition and offset. */
    public Topic makeForGroups(Vhost vhost, String name, TopicShape shape) {
        Names.require("topic", name);
        shape.validate();
        Topic topic = makeOnFirstUse(vhost, name, false);
        recorder.record(new TopicChanges.Shaped(topic, shape, true));
        return announce(topic);
    }
    /** Makes a channel that starts at an offset in each partition. */
    public Channel makeChannel(Topic topic, String name, boolean ephemeral, List<Long> startOffsets) {
        long id = destinations.nextId();
        recorder.record(new ChannelChanges.Made(destinations, id, topic, name, ephemeral, startOffsets, 0));
        return destinations.require(id, Channel.class);
    }
    /** Says how far commands on queues reach a topic, unless a queue has its name, which keeps it hidden. */
    public void setRole(Topic topic, StreamRole role) {
        if (topic.role() != role && !topic.vhost().hasQueue(topic.name())) {
            recorder.record(new TopicChanges.RoleSet(topic, role));
        }
    }
    /** Hears that a topic was declared. If another protocol made it, it loses that one's age limit. */
    public void keepAsStream(Topic topic) {
        if (topic.isMadeOnFirstUse() && topic.survivesRestart()) {
            recorder.record(new TopicChanges.KeptAsStream(topic));
        }
    }
    /** Deletes a topic with its channels. Their dead letters are still sent. */
    @Override
    public void delete(Mailbox mailbox) {
        Topic topic = (Topic) mailbox;
        List<Channel> channels = List.copyOf(topic.channels().all());
        statistics.countDropped(
                topic.vhost(),
                DropReason.DELETED,
                topic.messageCount() + delays.countFor(topic) + topic.preparedCount());
        channels.forEach(channel -> deadLetters.deleteIfOwing(channel, false));
        recorder.record(destinations.deletionOf(topic));
        dispatchers.close(topic);
        channels.forEach(dispatchers::close);
    }
    /** Deletes a channel, and an ephemeral topic with its last one. */
    public void deleteChannel(Channel channel) {
        Topic topic = channel.topic();
        queueDeletion.delete(channel);
        if (topic.spec().autoDelete() && topic.channels().isEmpty() && !topic.isDeleted()) {
            delete(topic);
        }
        dispatchers.review(topic);
    }

    private Topic makeOnFirstUse(Vhost vhost, String name, boolean ephemeral) {
        long id = destinations.nextId();
        recorder.record(new TopicChanges.MadeOnFirstUse(destinations, id, vhost, name, ephemeral));
        return destinations.require(id, Topic.class);
    }

    private Topic announce(Topic made) {
        policies.applyTo(made);
        listener.declared(made);
        return made;
    }
}
