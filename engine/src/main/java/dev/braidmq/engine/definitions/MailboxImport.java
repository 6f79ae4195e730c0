package dev.braidmq.engine.definitions;

import dev.braidmq.engine.definitions.Definitions.DefinedGroup;
import dev.braidmq.engine.definitions.Definitions.DefinedQueue;
import dev.braidmq.engine.definitions.Definitions.In;
import dev.braidmq.engine.definitions.Definitions.Retention;
import dev.braidmq.engine.definitions.Definitions.TopicDetails;
import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.Group;
import dev.braidmq.engine.group.GroupChanges;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.group.GroupSettings;
import dev.braidmq.engine.group.Groups;
import dev.braidmq.engine.group.LeaseChanges;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.queue.Declarations;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.queue.QueueTable;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.settings.Setting;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicChanges;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans an import's queues, topics, channels and consumer groups. */
final class MailboxImport {

    private static final int MAX_ATTRIBUTE_BYTES = 64 << 10;

    private final Recorder recorder;
    private final BrokerState state;
    private final DestinationTable destinations;
    private final GroupServices groups;
    private final ImportPlan plan;

    /** What the definitions mean by each name that AMQP can reach, by vhost and name. */
    private final Map<List<String>, Address> meant = new HashMap<>();

    MailboxImport(Importer importer, ImportPlan plan) {
        this.recorder = importer.recorder;
        this.state = importer.state;
        this.destinations = state.destinations();
        this.groups = importer.groups;
        this.plan = plan;
    }

    void lineUp(Definitions definitions) {
        plan.lineUp(definitions.queues(), this::planMailbox);
        plan.lineUp(definitions.groups(), this::planGroup);
    }

    /**
     * Returns what a binding to a queue's name means: what the definitions say it is, or else what AMQP would reach.
     */
    Address meantBy(PlannedVhost vhost, String name) {
        return meant.getOrDefault(List.of(vhost.current().name(), name), vhost.reachedBy(name));
    }

    boolean defines(PlannedVhost vhost, String name) {
        return meant.containsKey(List.of(vhost.current().name(), name));
    }

    /** Plans a queue or topic that a link names, as adding the link by itself would make it. */
    void planEnd(PlannedVhost vhost, Address end) {
        if (end.kind() == Address.Kind.QUEUE) {
            addQueue(vhost, end.name(), QueueSpec.PLAIN);
        } else {
            addTopic(
                    vhost,
                    end.name(),
                    QueueSpec.PLAIN,
                    new TopicDetails(Retention.NSQ, StreamRole.SHARED, TopicShape.open(1), List.of(), Map.of()));
        }
    }

    /** Returns the memory that a link's own channel would take, if its source is a topic. */
    long priceOfChannel(PlannedVhost vhost, Address source) {
        return source.kind() == Address.Kind.TOPIC && vhost.has(source)
                ? Channel.priceOf("", partitionsOf(vhost, source.name()))
                : 0;
    }

    private void planMailbox(In<DefinedQueue> defined) {
        String name = defined.name();
        PlannedVhost vhost = plan.vhost(defined.vhost(), "queue '" + name + "'");
        plan.premises.noteName(vhost.current(), name);
        TopicDetails details = defined.thing().topic();
        boolean isHidden = details != null && details.role() == StreamRole.HIDDEN;
        String subject =
                isHidden ? vhost.current().describeTopic(name) : vhost.current().describeQueue(name);
        QueueSpec spec = Declarations.typed(vhost.settings, defined.thing().spec(), Queue.in(vhost.current(), name));
        Mailbox existing = Mailbox.in(vhost.current(), name);
        Refusal.naming(subject, () -> {
            // A queue that exists is only compared, as in RabbitMQ. A stream that is stored already passes as it is.
            QueueSpec typed = spec.withType(spec.type());
            boolean isOnlyCompared = existing instanceof Queue && details == null;
            if (!isOnlyCompared
                    && (existing == null
                            || !existing.spec().withType(existing.type()).equals(typed))) {
                spec.validate(subject);
            }
            validate(spec, details);
        });
        if (!plan.isFirst(subject, defined.thing())) {
            return;
        }
        spec.ignoredArguments()
                .forEach(key -> plan.skip("the argument '" + key + "' of " + subject, ImportPlan.NO_EFFECT));
        boolean isTopic = spec.type() == QueueType.STREAM;
        if (!isHidden) {
            meant.put(
                    List.of(defined.vhost(), name),
                    Address.of(isTopic ? Address.Kind.TOPIC : Address.Kind.QUEUE, name));
        }
        if (isTopic && (details != null || !(existing instanceof Queue))) {
            plan.isFirst("the " + vhost.current().describeTopic(name), defined.thing());
            planTopic(vhost, name, spec, details, subject);
        } else if (existing != null && !Declarations.yields(existing, spec)) {
            plan.compare(subject, () -> Declarations.requireSame(spec, existing));
        } else {
            addQueue(vhost, name, spec);
        }
    }

    private void validate(QueueSpec spec, @Nullable TopicDetails details) {
        if (details == null) {
            return;
        }
        if (spec.type() != QueueType.STREAM) {
            throw Refusal.precondition("only a stream can be a topic");
        }
        if (details.retention() != Retention.STREAM
                && spec.arguments().size() > 1 + spec.ruleArguments().size()) {
            throw Refusal.precondition(
                    "a topic that retains as " + details.retention().label()
                            + " has no arguments but those for keys and retries; set its limits with a policy");
        }
        if (details.shape().partitions() < QueueSettings.of(spec, null).partitions()) {
            throw Refusal.precondition("it has fewer partitions than its x-partitions");
        }
        requireBounded(details.attributes());
        details.channelArguments().forEach((channel, arguments) -> {
            if (!details.channels().contains(channel)) {
                throw Refusal.precondition("it has arguments for '" + channel + "', which is not among its channels");
            }
            Channel.validateRules(arguments, "channel '" + channel + "'");
        });
        for (String channel : details.channels()) {
            Names.require("channel", channel);
            if (channel.startsWith(Names.LINK_CHANNEL_PREFIX)) {
                throw Refusal.precondition("the channel name '" + channel + "' is reserved for links");
            }
        }
    }

    private void requireBounded(Map<String, Value> attributes) {
        if (plan.sizeOf(attributes) > MAX_ATTRIBUTE_BYTES) {
            throw Refusal.precondition("its attributes may have at most " + MAX_ATTRIBUTE_BYTES + " bytes");
        }
    }

    private void addQueue(PlannedVhost vhost, String name, QueueSpec spec) {
        vhost.queues.add(name);
        vhost.foresee(name, spec.type());
        plan.takesMemory(Queue.priceOf(name, spec));
        plan.add(
                "queues",
                true,
                plan.sizeOf(spec.arguments(), vhost.current().name(), name),
                () -> recorder.record(
                        new QueueTable.Declared(destinations, destinations.nextId(), made(vhost), name, spec)));
    }

    private void planTopic(
            PlannedVhost vhost, String name, QueueSpec spec, @Nullable TopicDetails given, String subject) {
        Topic existing = Topic.in(vhost.current(), name);
        TopicDetails details = given != null ? given : TopicDetails.ofStream(spec);
        if (existing == null) {
            addTopic(vhost, name, spec, details);
        } else if (!plan.differs(subject, () -> requireSame(vhost, spec, given, existing, subject))) {
            boolean becomesStream = details.retention() == Retention.STREAM && existing.isMadeOnFirstUse();
            boolean isDeclared =
                    details.role() == StreamRole.DECLARED && !vhost.current().hasQueue(name);
            Map<String, Value> added = isDeclared ? Declarations.addedBy(spec, existing) : Map.of();
            vhost.topics.put(name, details);
            plan.add(
                    "topics",
                    becomesStream || (isDeclared && existing.role() != details.role()),
                    ImportPlan.RECORD_BYTES + (added.isEmpty() ? 0 : plan.sizeOf(added, name)),
                    () -> {
                        if (becomesStream) {
                            groups.topics().keepAsStream(existing);
                        }
                        if (isDeclared) {
                            groups.topics().addArguments(existing, added);
                            groups.topics().setRole(existing, StreamRole.DECLARED);
                        }
                    });
        }
        details.channels().stream().distinct().forEach(channel -> planChannel(vhost, name, details, channel, subject));
    }

    private void planChannel(PlannedVhost vhost, String topicName, TopicDetails details, String name, String subject) {
        Topic topic = Topic.in(vhost.current(), topicName);
        Channel existing = topic == null ? null : topic.channels().find(name);
        Map<String, Value> arguments = details.channelArguments().getOrDefault(name, Map.of());
        if (topic != null) {
            plan.premises.note(
                    List.of("channel", topic, name), () -> topic.channels().find(name));
        }
        if (existing == null) {
            plan.takesMemory(Channel.priceOf(name, partitionsOf(vhost, topicName))
                    + QueueSpec.PLAIN.with(arguments).memoryBytes());
        } else if (!arguments.isEmpty() && !arguments.equals(existing.spec().arguments())) {
            plan.skip("the arguments of channel '" + name + "' of " + subject, "it exists, and keeps its own");
        }
        int partitions = Math.max(details.shape().partitions(), topic == null ? 0 : topic.partitionCount());
        int bytes = plan.sizeOf(Map.of(), name) + Long.BYTES * partitions + sizeOfRules(arguments);
        plan.add("channels", existing == null, bytes, () -> {
            Topic made = topic(vhost, topicName);
            Channel channel = groups.topics()
                    .makeChannel(made, name, false, made.channels().handedTo());
            groups.topics().giveRules(channel, arguments);
        });
    }

    /** One record holds them, and another the settings that follow. */
    private int sizeOfRules(Map<String, Value> rules) {
        return rules.isEmpty() ? 0 : 2 * plan.sizeOf(rules);
    }

    private static void requireSame(
            PlannedVhost vhost, QueueSpec spec, @Nullable TopicDetails details, Topic existing, String subject) {
        Refusal.requireSame("durable", subject, true, existing.spec().durable());
        Setting.requireSame(spec.arguments(), existing.spec().arguments(), subject);
        if (details == null) {
            return;
        }
        Refusal.requireSame("attributes", subject, show(details.attributes()), show(existing.attributes()));
        TopicShape shape = details.shape();
        Refusal.requireSame("partitions", subject, shape.partitions(), existing.partitionCount());
        Refusal.requireSame("readable", subject, shape.readable(), existing.isReadable());
        Refusal.requireSame("writable", subject, shape.writable(), existing.isWritable());
        if (details.role() != StreamRole.DECLARED && !vhost.has(Address.of(Address.Kind.QUEUE, existing.name()))) {
            Refusal.requireSame(
                    "amqp", subject, details.role().label(), existing.role().label());
        }
        if (details.retention() != Retention.STREAM) {
            Refusal.requireSame(
                    "retention",
                    subject,
                    details.retention().label(),
                    Retention.of(existing).label());
        }
    }

    private static Map<String, String> show(Map<String, Value> attributes) {
        Map<String, String> shown = new TreeMap<>();
        attributes.forEach((name, value) -> shown.put(name, value.show()));
        return shown;
    }

    private void addTopic(PlannedVhost vhost, String name, QueueSpec spec, TopicDetails details) {
        vhost.topics.put(name, details);
        vhost.foresee(name, QueueType.STREAM);
        plan.takesMemory(
                Topic.priceOf(name, spec, details.shape().partitions(), details.retention() == Retention.ROCKETMQ)
                        + Sizes.of(details.attributes()));
        plan.add(
                "topics",
                true,
                3 * ImportPlan.RECORD_BYTES
                        + sizeOfRules(spec.ruleArguments())
                        + plan.sizeOf(details.attributes())
                        + plan.sizeOf(spec.arguments(), vhost.current().name(), name),
                () -> {
                    recorder.record(
                            details.retention() == Retention.STREAM
                                    ? state.topics().declarationOf(destinations.nextId(), made(vhost), name, spec)
                                    : new TopicChanges.MadeOnFirstUse(
                                            destinations, destinations.nextId(), made(vhost), name, false));
                    Topic topic = topic(vhost, name);
                    recorder.record(
                            new TopicChanges.Shaped(topic, details.shape(), details.retention() == Retention.ROCKETMQ));
                    groups.topics().setRole(topic, details.role());
                    if (topic.isMadeOnFirstUse()) {
                        groups.topics().giveRules(topic, spec.ruleArguments());
                    }
                    recorder.record(new TopicChanges.AttributesSet(topic, Map.copyOf(details.attributes())));
                });
    }

    /**
     * A group that exists keeps its settings and offsets. In a topic that is new to it, it starts at the oldest
     * message.
     */
    private void planGroup(In<DefinedGroup> defined) {
        String name = defined.name();
        String subject = "group '" + name + "' in vhost '" + defined.vhost() + "'";
        PlannedVhost vhost = plan.vhost(defined.vhost(), subject);
        DefinedGroup wanted = defined.thing();
        Group existing = state.groups().find(vhost.current(), name);
        wanted.topics().forEach(topic -> plan.premises.noteName(vhost.current(), topic));
        plan.premises.note(List.of("group", vhost.current(), name), () -> {
            Group group = state.groups().find(vhost.current(), name);
            return group == null
                    ? null
                    : List.of(
                            group,
                            group.settings(),
                            group.attributes(),
                            group.modes(),
                            List.copyOf(group.sources()),
                            group.allOffsets());
        });
        if (!plan.isFirst(subject, wanted)) {
            return;
        }
        List<String> sources = Stream.of(
                        existing == null ? List.<String>of() : existing.sources(), wanted.sources(), wanted.topics())
                .flatMap(List::stream)
                .filter(topic -> !name.equals(groups.ownTopics().ownerOf(topic)))
                .distinct()
                .toList();
        Refusal.naming(subject, () -> Groups.validate(name, sources, groups.ownTopics()));
        Refusal.naming(subject, () -> requireBounded(wanted.attributes()));
        Refusal.naming(subject, () -> Groups.validate(wanted.modes(), groups.ownTopics()));
        int bytes = plan.sizeOf(wanted.attributes(), defined.vhost(), name, sources.toString());
        for (String topic : existing == null ? wanted.modes().keySet() : Set.<String>of()) {
            plan.takesMemory(Group.priceOfMode(topic));
            bytes += ImportPlan.RECORD_BYTES + plan.sizeOf(Map.of(), defined.vhost(), name, topic);
        }
        List<String> newTopics = wanted.topics().stream()
                .distinct()
                .filter(topic -> existing == null || existing.offsetsIn(Topic.in(vhost.current(), topic)) == null)
                .toList();
        for (String topic : newTopics) {
            if (!vhost.has(Address.of(Address.Kind.TOPIC, topic))) {
                throw Refusal.precondition(
                        subject + ": there is no " + vhost.current().describeTopic(topic));
            }
            plan.takesMemory(ConsumerOffsets.priceOf(partitionsOf(vhost, topic)));
            bytes += partitionsOf(vhost, topic) * (ImportPlan.RECORD_BYTES + plan.sizeOf(Map.of(), name));
        }
        GroupSettings settings = existing == null ? wanted.settings() : existing.settings();
        if (existing != null
                && !(settings.equals(wanted.settings())
                        && existing.attributes().equals(wanted.attributes())
                        && existing.modes().equals(wanted.modes()))) {
            plan.skip("the settings of " + subject, "it exists, and keeps its own");
        }
        plan.takesMemory(
                existing == null
                        ? Group.priceOf(name, sources, wanted.attributes())
                        : Sizes.ofTexts(sources) - Sizes.ofTexts(existing.sources()));
        plan.add(
                "groups",
                existing == null || !sources.equals(existing.sources()) || !newTopics.isEmpty(),
                bytes,
                () -> {
                    Vhost made = made(vhost);
                    recorder.record(new GroupChanges.GroupSet(state.groups(), made, name, settings, sources));
                    Group group = Objects.requireNonNull(state.groups().find(made, name));
                    if (existing == null) {
                        recorder.record(new GroupChanges.AttributesSet(group, Map.copyOf(wanted.attributes())));
                        wanted.modes()
                                .forEach(
                                        (topic, mode) -> recorder.record(new LeaseChanges.ModeSet(group, topic, mode)));
                    }
                    newTopics.forEach(topic -> start(group, topic(vhost, topic)));
                });
    }

    private void start(Group group, Topic topic) {
        for (int lane = 0; lane < topic.partitionCount(); lane++) {
            long oldest = topic.partition(lane).nextKept(topic.spreadCopies().end(lane));
            groups.commits().record(group, topic, lane, oldest, false);
        }
    }

    private static int partitionsOf(PlannedVhost vhost, String topic) {
        Topic existing = Topic.in(vhost.current(), topic);
        return existing != null
                ? existing.partitionCount()
                : Objects.requireNonNull(vhost.topics.get(topic)).shape().partitions();
    }

    private Topic topic(PlannedVhost vhost, String name) {
        return Topic.require(made(vhost), name);
    }
    /** Returns the vhost itself, once the steps that make it have run. */
    private Vhost made(PlannedVhost vhost) {
        return state.vhosts().require(vhost.current().name());
    }
}
