package dev.braidmq.engine;

import dev.braidmq.engine.Definitions.DefinedGroup;
import dev.braidmq.engine.Definitions.DefinedQueue;
import dev.braidmq.engine.Definitions.In;
import dev.braidmq.engine.Definitions.Retention;
import dev.braidmq.engine.Definitions.TopicDetails;
import dev.braidmq.engine.message.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans an import's queues, topics, channels and consumer groups. */
final class MailboxImport {
    private static final int MAX_ATTRIBUTE_BYTES = 64 << 10;

    private final Core core;
    private final State state;
    private final ImportPlan plan;

    /** What the definitions mean by each name that AMQP can reach, by vhost and name. */
    private final Map<List<String>, Address> meant = new HashMap<>();

    MailboxImport(Core core, ImportPlan plan) {
        this.core = core;
        this.state = core.state;
        this.plan = plan;
    }

    void plan(List<In<DefinedQueue>> queues, List<In<DefinedGroup>> groups) {
        queues.forEach(this::planMailbox);
        groups.forEach(this::planGroup);
    }

    /** Returns what a binding to a queue's name means: what the definitions say it is, or else what AMQP would reach. */
    Address meantBy(PlannedVhost vhost, String name) {
        return meant.getOrDefault(List.of(vhost.current.name, name), vhost.mailbox(name));
    }

    boolean defines(PlannedVhost vhost, String name) {
        return meant.containsKey(List.of(vhost.current.name, name));
    }

    /** Plans a queue or topic that a link names, as adding the link by itself would make it. */
    void planEnd(PlannedVhost vhost, Address end) {
        if (end.kind() == Address.Kind.QUEUE) {
            addQueue(vhost, end.name(), Queues.PLAIN);
        } else {
            addTopic(
                    vhost,
                    end.name(),
                    Queues.PLAIN,
                    new TopicDetails(Retention.NSQ, StreamRole.SHARED, TopicShape.open(1), List.of(), Map.of()));
        }
    }

    private void planMailbox(In<DefinedQueue> defined) {
        String name = defined.name();
        PlannedVhost vhost = plan.vhost(defined.vhost(), "queue '" + name + "'");
        TopicDetails details = defined.thing().topic();
        boolean isHidden = details != null && details.role() == StreamRole.HIDDEN;
        String subject = isHidden ? vhost.current.describeTopic(name) : vhost.current.describeQueue(name);
        QueueSpec spec = Queues.typed(vhost.settings, defined.thing().spec(), vhost.current.queues.get(name));
        Mailbox existing = vhost.current.mailbox(name);
        ImportPlan.check(subject, () -> {
            // One that is stored already passes as it is, even with a value that a new one may not have.
            if (existing == null || !existing.spec.withType(existing.type).equals(spec.withType(spec.type()))) {
                Queues.validate(spec, subject);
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
            plan.isFirst("the " + vhost.current.describeTopic(name), defined.thing());
            planTopic(vhost, name, spec, details, subject);
        } else if (existing != null && !Queues.yields(existing, spec)) {
            plan.compare(subject, () -> Queues.requireSame(spec, existing));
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
        if (details.retention() != Retention.STREAM && spec.arguments().size() > 1) {
            throw Refusal.precondition("a topic that retains as "
                    + details.retention().label() + " has no arguments; set its limits with a policy");
        }
        if (details.shape().partitions() < QueueSettings.of(spec, null).partitions()) {
            throw Refusal.precondition("it has fewer partitions than its x-partitions");
        }
        requireBounded(details.attributes());
        for (String channel : details.channels()) {
            Administration.requireName("channel", channel);
            if (channel.startsWith(Link.CHANNEL_PREFIX)) {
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
        plan.add("queues", true, plan.sizeOf(spec.arguments(), vhost.current.name, name), () -> {
            long id = state.nextId();
            core.record(new TopologyChanges.MailboxDeclared(id, state.vhost(vhost.current.name), name, spec));
            core.review(state.require(id, Mailbox.class));
        });
    }

    private void planTopic(
            PlannedVhost vhost, String name, QueueSpec spec, @Nullable TopicDetails given, String subject) {
        Topic existing = vhost.current.topics.get(name);
        TopicDetails details = given != null ? given : TopicDetails.ofStream(spec);
        if (existing == null) {
            addTopic(vhost, name, spec, details);
        } else if (!plan.differs(subject, () -> requireSame(vhost, spec, given, existing, subject))) {
            boolean becomesStream = details.retention() == Retention.STREAM && existing.madeOnFirstUse;
            boolean isDeclared = details.role() == StreamRole.DECLARED && !vhost.current.queues.containsKey(name);
            vhost.topics.put(name, details);
            plan.add(
                    "topics",
                    becomesStream || (isDeclared && existing.role != details.role()),
                    ImportPlan.RECORD_BYTES,
                    () -> {
                        if (becomesStream) {
                            Topics.keepAsStream(core, existing);
                        }
                        if (isDeclared) {
                            Topics.setRole(core, existing, StreamRole.DECLARED);
                        }
                    });
        }
        details.channels().stream()
                .distinct()
                .forEach(channel -> plan.add(
                        "channels",
                        existing == null || !existing.channels.containsKey(channel),
                        plan.sizeOf(Map.of(), channel)
                                + Long.BYTES
                                        * Math.max(
                                                details.shape().partitions(),
                                                existing == null ? 0 : existing.partitionCount()),
                        () -> {
                            Topic topic = topic(vhost, name);
                            core.record(new TopicChanges.ChannelMade(
                                    state.nextId(), topic, channel, false, topic.handedTo(), 0));
                        }));
    }

    private static void requireSame(
            PlannedVhost vhost, QueueSpec spec, @Nullable TopicDetails details, Topic existing, String subject) {
        Refusal.requireSame("durable", subject, true, existing.spec.durable());
        Setting.requireSame(spec.arguments(), existing.spec.arguments(), subject);
        if (details == null) {
            return;
        }
        Refusal.requireSame("attributes", subject, show(details.attributes()), show(existing.attributes));
        TopicShape shape = details.shape();
        Refusal.requireSame("partitions", subject, shape.partitions(), existing.partitionCount());
        Refusal.requireSame("readable", subject, shape.readable(), existing.readable);
        Refusal.requireSame("writable", subject, shape.writable(), existing.writable);
        if (details.role() != StreamRole.DECLARED && !vhost.has(Address.of(Address.Kind.QUEUE, existing.name))) {
            Refusal.requireSame("amqp", subject, details.role().label(), existing.role.label());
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
        plan.add(
                "topics",
                true,
                3 * ImportPlan.RECORD_BYTES
                        + plan.sizeOf(details.attributes())
                        + plan.sizeOf(spec.arguments(), vhost.current.name, name),
                () -> {
                    Vhost made = state.vhost(vhost.current.name);
                    core.record(
                            details.retention() == Retention.STREAM
                                    ? new TopologyChanges.MailboxDeclared(state.nextId(), made, name, spec)
                                    : new TopicChanges.TopicMade(state.nextId(), made, name, false));
                    Topic topic = topic(vhost, name);
                    core.record(new PartitionChanges.Shaped(
                            topic, details.shape(), details.retention() == Retention.ROCKETMQ));
                    Topics.setRole(core, topic, details.role());
                    core.record(new AttributeChanges.TopicAttributesSet(topic, Map.copyOf(details.attributes())));
                });
    }

    /** A group that exists keeps its settings and offsets. In a topic that is new to it, it starts at the oldest message. */
    private void planGroup(In<DefinedGroup> defined) {
        String name = defined.name();
        String subject = "group '" + name + "' in vhost '" + defined.vhost() + "'";
        PlannedVhost vhost = plan.vhost(defined.vhost(), subject);
        DefinedGroup wanted = defined.thing();
        Group existing = vhost.current.groups.get(name);
        if (!plan.isFirst(subject, wanted)) {
            return;
        }
        List<String> sources = Stream.of(
                        existing == null ? List.<String>of() : existing.sources, wanted.sources(), wanted.topics())
                .flatMap(List::stream)
                .filter(topic -> !name.equals(Group.ownerOf(topic)))
                .distinct()
                .toList();
        ImportPlan.check(subject, () -> Groups.validate(name, sources));
        ImportPlan.check(subject, () -> requireBounded(wanted.attributes()));
        int bytes = plan.sizeOf(wanted.attributes(), defined.vhost(), name, sources.toString());
        List<String> newTopics = wanted.topics().stream()
                .distinct()
                .filter(topic -> existing == null || !existing.positions.containsKey(vhost.current.topics.get(topic)))
                .toList();
        for (String topic : newTopics) {
            if (!vhost.has(Address.of(Address.Kind.TOPIC, topic))) {
                throw Refusal.precondition(subject + ": there is no " + vhost.current.describeTopic(topic));
            }
            bytes += partitionsOf(vhost, topic) * (ImportPlan.RECORD_BYTES + plan.sizeOf(Map.of(), name));
        }
        GroupSettings settings = existing == null ? wanted.settings() : existing.settings;
        if (existing != null
                && !(settings.equals(wanted.settings()) && existing.attributes.equals(wanted.attributes()))) {
            plan.skip("the settings of " + subject, "it exists, and keeps its own");
        }
        plan.add("groups", existing == null || !sources.equals(existing.sources) || !newTopics.isEmpty(), bytes, () -> {
            Vhost made = state.vhost(defined.vhost());
            core.record(new GroupChanges.GroupSet(made, name, settings, sources));
            Group group = Objects.requireNonNull(made.groups.get(name));
            if (existing == null) {
                core.record(new AttributeChanges.GroupAttributesSet(group, Map.copyOf(wanted.attributes())));
            }
            newTopics.forEach(topic -> start(group, topic(vhost, topic)));
        });
    }

    private void start(Group group, Topic topic) {
        for (int lane = 0; lane < topic.partitionCount(); lane++) {
            long oldest = topic.partition(lane).nextKept(topic.floorFor(lane, group.name));
            core.record(new GroupChanges.Committed(topic, group, lane, oldest, false, core.nowMillis));
        }
    }

    private static int partitionsOf(PlannedVhost vhost, String topic) {
        Topic existing = vhost.current.topics.get(topic);
        return existing != null
                ? existing.partitionCount()
                : Objects.requireNonNull(vhost.topics.get(topic)).shape().partitions();
    }

    private Topic topic(PlannedVhost vhost, String name) {
        return Objects.requireNonNull(state.vhost(vhost.current.name).topics.get(name));
    }
}
