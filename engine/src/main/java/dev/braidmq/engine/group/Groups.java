package dev.braidmq.engine.group;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.runtime.MemoryAccount;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Vhost;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A session's commands on groups and their members. {@link TopicRights} says who may use a group. */
public final class Groups {
    private static final Logger LOG = LoggerFactory.getLogger(Groups.class);
    private static final int MAX_SOURCES = 1024;
    private static final int MEMBER_BYTES = 768;
    private final GroupServices services;
    private final Rights rights;
    private final TopicRights topicRights;
    private final MemoryAccount memory;
    private final Vhost vhost;
    private final PendingReads reads;
    private final GroupTopics ownTopics;
    private final Map<GroupMember, Group> joined = new LinkedHashMap<>();

    public Groups(
            GroupServices services, Rights rights, TopicRights topicRights, PendingReads reads, MemoryAccount memory) {
        this.memory = memory;
        this.reads = reads;
        this.services = services;
        this.rights = rights;
        this.topicRights = topicRights;
        this.vhost = rights.vhost();
        this.ownTopics = services.ownTopics();
    }

    /** Describes the groups that the user may use, by name. That takes many turns if they are many. */
    public CompletableFuture<?> forEach(Consumer<GroupStatus> visitor) {
        return reads.visitByName(services.table().in(vhost), Group::name, group -> {
            if (exists(group) && topicRights.mayUse(group)) {
                visitor.accept(statusOf(group));
            }
        });
    }

    public Optional<GroupStatus> status(String name) {
        return find(name).map(this::statusOf);
    }

    public GroupSettings settings(String name) {
        return find(name).map(group -> group.settings()).orElse(GroupSettings.DEFAULT);
    }

    /** Returns a group's members, by client id. */
    public List<GroupMember> members(String name) {
        return find(name).map(services.coordinator()::members).orElse(List.of());
    }

    /** Makes a group, or changes its settings. It takes the right to configure the group's retry topic. */
    public void declare(String name, GroupSettings settings) {
        rights.requireOnTopic(Right.CONFIGURE, ownTopics.retryTopic(name));
        if (settings.maxRetries() < 0) {
            throw Refusal.precondition("a group's number of retries cannot be negative");
        }
        set(name, settings, open(name, List.of()).sources());
    }

    /** Returns the settings that a protocol keeps on a group, which are none if the user may use no such group. */
    public Map<String, Value> attributes(String name) {
        Group group = services.table().find(vhost, name);
        return group == null || group.attributes().isEmpty() || !topicRights.mayUse(group)
                ? Map.of()
                : group.attributes();
    }

    /** Declares a group, and replaces those settings too. The caller bounds their size. */
    public void declare(String name, GroupSettings settings, Map<String, Value> attributes) {
        rights.requireOnTopic(Right.CONFIGURE, ownTopics.retryTopic(name));
        Group current = services.table().find(vhost, name);
        services.budget()
                .requireRoom(
                        current == null
                                ? Group.priceOf(name, List.of(), attributes)
                                : Sizes.of(attributes) - Sizes.of(current.attributes()),
                        "this group");
        declare(name, settings);
        Group group = open(name, List.of());
        if (current != null && !attributes.equals(group.attributes())) {
            rights.actor().did(Action.CHANGE.on(addressOf(name)).with("attributes", attributes, any -> false));
        }
        services.recorder().record(new GroupChanges.AttributesSet(group, Map.copyOf(attributes)));
    }

    public ConsumeMode mode(String name, String topic) {
        return find(name).map(group -> group.modeIn(topic)).orElse(ConsumeMode.DEFAULT);
    }

    /** Says how a group is to read a topic, making the group if need be. It takes the right that {@link #declare} does. */
    public void setMode(String name, String topic, ConsumeMode mode) {
        rights.requireOnTopic(Right.CONFIGURE, ownTopics.retryTopic(name));
        Group current = services.table().find(vhost, name);
        Map<String, ConsumeMode> modes = new TreeMap<>(current == null ? Map.of() : current.modes());
        boolean isNew = modes.put(topic, mode) == null && !mode.equals(ConsumeMode.DEFAULT);
        validate(modes, ownTopics);
        services.budget().requireRoom(isNew ? Group.priceOfMode(topic) : 0, "another mode of a group");
        Group group = open(name, List.of());
        if (!mode.equals(group.modeIn(topic))) {
            services.recorder().record(new LeaseChanges.ModeSet(group, topic, mode));
            rights.actor()
                    .did(Action.CHANGE
                            .on(new Address(Address.Kind.GROUP, topic, name, 0))
                            .with("mode", mode.kind().label()));
        }
        ConsumerOffsets offsets = group.offsetsIn(Topic.in(vhost, topic));
        if (offsets != null && offsets.isPopped() && mode.kind() == ConsumeMode.Kind.PULL) {
            services.recorder().record(services.table().readBy(offsets, false));
        }
    }

    /** Refuses modes, by topic, that a group cannot have. */
    public static void validate(Map<String, ConsumeMode> modes, GroupTopics ownTopics) {
        if (modes.size() > MAX_SOURCES) {
            throw Refusal.precondition(
                    "a group may have a mode for at most " + MAX_SOURCES + " topics; use another group");
        }
        for (String topic : modes.keySet()) {
            if (topic.isEmpty() || Text.encode(topic).length > Names.MAX_BYTES) {
                throw Refusal.precondition("a topic's name must have 1 to " + Names.MAX_BYTES + " bytes");
            }
            if (ownTopics.isRetryTopic(topic)) {
                throw Refusal.precondition(
                        "a retry topic has no mode; set that of the topic which its messages came from");
            }
        }
    }

    /** Notes now and then that a group is reading a topic, although it may commit nothing. */
    public void noteSeen(ConsumerOffsets offsets) {
        long nowMillis = services.clock().nowMillis();
        if (!offsets.wasSeenAbout(nowMillis)) {
            services.recorder().record(new GroupChanges.Seen(offsets.topic(), offsets.group(), nowMillis));
        }
    }

    /** Deletes a group with its offsets, retries and dead letters. Returns false if there is none. */
    public boolean delete(String name) {
        rights.requireOnTopic(Right.CONFIGURE, ownTopics.retryTopic(name));
        Group group = services.table().find(vhost, name);
        if (group == null) {
            return false;
        }
        List<ConsumerOffsets> former = group.allOffsets();
        services.recorder().record(new GroupChanges.GroupDeleted(services.table(), group));
        rights.actor().did(Action.DELETE.on(addressOf(name)));
        former.forEach(this::forgotten);
        for (String owned : List.of(ownTopics.retryTopic(name), ownTopics.deadLetterTopic(name))) {
            Topic topic = Topic.in(vhost, owned);
            if (topic != null) {
                services.topics().delete(topic);
            }
        }
        return true;
    }

    /**
     * Deletes a group's offsets in one topic, which then keeps nothing for it. A member that still reads the topic starts
     * anew. For the group's retry topic, that deletes the retries.
     */
    public void deleteOffsets(String name, String topicName) {
        rights.requireOnTopic(Right.CONFIGURE, ownTopics.retryTopic(name));
        ConsumerOffsets offsets = requireOffsets(name, topicName);
        rights.actor().did(Action.DELETE.on(new Address(Address.Kind.GROUP, topicName, name, 0)));
        if (topicName.equals(ownTopics.retryTopic(name))) {
            services.topics().delete(offsets.topic());
        } else {
            services.recorder().record(new GroupChanges.OffsetsDeleted(offsets));
            forgotten(offsets);
        }
    }

    /**
     * Adds a member, in the place of any other with its client id. Call it again from time to time, and whenever the
     * member's expressions change. A member that is refused has left.
     */
    public void join(String name, GroupMember member) {
        // A group is durable, so making one takes some right. Without a topic to read, there is nothing to share.
        if (services.table().find(vhost, name) == null
                && member.expressions().keySet().stream().allMatch(topic -> name.equals(ownTopics.ownerOf(topic)))
                && !topicRights.may(Right.READ, ownTopics.retryTopic(name))) {
            return;
        }
        services.clock().refresh();
        Group group;
        try {
            if (!joined.containsKey(member)) {
                memory.requireRoom(MEMBER_BYTES, "another member of a group");
            }
            group = open(name, member.expressions().keySet());
        } catch (Refusal refusal) {
            leave(member);
            throw refusal;
        }
        if (member.expressions().containsKey(ownTopics.retryTopic(name))
                && topicRights.may(Right.READ, ownTopics.retryTopic(name))
                && hasRoomFor(ownTopics.retryTopic(name))) {
            services.coordinator().openOwnTopic(vhost, ownTopics.retryTopic(name));
        }
        if (joined.put(member, group) == null) {
            memory.add(MEMBER_BYTES);
        }
        boolean isNew = membershipOf(group).put(member);
        review(group, member, isNew);
    }

    public void leave(GroupMember member) {
        Group group = joined.remove(member);
        memory.add(group == null ? 0 : -MEMBER_BYTES);
        if (group != null
                && membershipOf(group).remove(member)
                && exists(group)
                && !services.recorder().isStopping()) {
            services.clock().refresh();
            review(group, member, true);
        }
    }

    /** Gives a client a partition to itself for a minute, or renews that, unless another client of the group has it. */
    public boolean lock(String name, String clientId, String topicName, int partition) {
        Topic topic = Topic.in(vhost, topicName);
        if (topic == null || partition < 0 || partition >= topic.partitionCount()) {
            return false;
        }
        Group group = open(name, List.of(topicName));
        services.clock().refresh();
        return services.locks().lock(group, topic.sequenceId(partition), clientId);
    }

    public void unlock(String name, String clientId, String topicName, int partition) {
        Topic topic = Topic.in(vhost, topicName);
        if (topic != null) {
            find(name).ifPresent(group -> services.locks().unlock(group, topic.sequenceId(partition), clientId));
        }
    }

    /** Whether any of a group's partitions is locked, which shows that it reads in order. */
    public boolean hasLocks(String name) {
        return find(name).filter(services.locks()::hasAny).isPresent();
    }

    public void close() {
        List.copyOf(joined.keySet()).forEach(this::leave);
    }

    /** Returns a group if there is one, and refuses if the user may not use it. */
    public Optional<Group> find(String name) {
        Optional<Group> group = Optional.ofNullable(services.table().find(vhost, name));
        group.ifPresent(topicRights::requireUse);
        return group;
    }

    public ConsumerOffsets requireOffsets(String name, String topicName) {
        Topic topic = topicRights.topic(Right.READ, topicName);
        return find(name)
                .map(group -> group.offsetsIn(topic))
                .orElseThrow(() -> new Refusal(
                        Refusal.Kind.NOT_FOUND, "no group '" + name + "' reads " + vhost.describeTopic(topicName)));
    }

    /** Returns a group that is about to read topics, making it if need be. */
    public Group open(String name, Collection<String> topics) {
        Group group = find(name).orElse(null);
        List<String> known = group == null ? List.of() : group.sources();
        List<String> added = new ArrayList<>(0);
        for (String topic : topics) {
            if (!name.equals(ownTopics.ownerOf(topic))) {
                topicRights.require(Right.READ, topic);
                if (group == null || !group.hasRead(topic)) {
                    added.add(topic);
                }
            }
        }
        if (group != null && added.isEmpty()) {
            return group;
        }
        added.addAll(0, known);
        validate(name, added, ownTopics);
        if (group == null) {
            services.budget().requireRoom(Group.priceOf(name, added, Map.of()), "another group");
        } else {
            services.budget().requireReserve(Sizes.ofTexts(added) - Sizes.ofTexts(known), "another topic of a group");
        }
        set(name, group == null ? GroupSettings.DEFAULT : group.settings(), List.copyOf(added));
        return Objects.requireNonNull(services.table().find(vhost, name));
    }

    /** Refuses a name that leaves no room for those of the group's own topics, and too many sources. */
    public static void validate(String name, List<String> sources, GroupTopics ownTopics) {
        int maxBytes = Names.MAX_BYTES - ownTopics.retryPrefix().length();
        if (name.isEmpty() || Text.encode(name).length > maxBytes) {
            throw Refusal.precondition("a group's name must have 1 to " + maxBytes + " bytes");
        }
        if (sources.size() > MAX_SOURCES) {
            throw Refusal.precondition("a group may read at most " + MAX_SOURCES + " topics; use another group");
        }
    }

    private void set(String name, GroupSettings settings, List<String> sources) {
        Group former = services.table().find(vhost, name);
        if (former == null || !former.settings().equals(settings)) {
            rights.actor()
                    .did((former == null ? Action.CREATE : Action.CHANGE)
                            .on(addressOf(name))
                            .with("enabled", settings.enabled())
                            .with("max_retries", settings.maxRetries()));
        }
        services.recorder().record(new GroupChanges.GroupSet(services.table(), vhost, name, settings, sources));
    }

    private void forgotten(ConsumerOffsets offsets) {
        services.dispatchers().review(offsets.topic());
        services.wakeReaders(offsets.topic());
    }

    /** Names a whole group, in whatever topics it reads. */
    private static Address addressOf(String name) {
        return Address.of(Address.Kind.GROUP, name);
    }

    Actor actor() {
        return rights.actor();
    }

    /** Without room, a group's retry topic is made only with its first retry. */
    private boolean hasRoomFor(String ownTopic) {
        return vhost.hasTopic(ownTopic)
                || (vhost.isBelowQueueLimit()
                        && services.budget().hasReserve(Topic.priceOf(ownTopic, QueueSpec.PLAIN, 1, true)));
    }

    private boolean exists(Group group) {
        return group.equals(services.table().find(vhost, group.name()));
    }

    private GroupStatus statusOf(Group group) {
        group.allOffsets().forEach(services.commits()::recordHeldBack);
        return GroupStatus.of(
                group,
                services.coordinator(),
                services.commits(),
                services.clock().exactMillis());
    }

    /** Follows up on a member that has come, stayed or gone. */
    private void review(Group group, GroupMember member, boolean cameOrWent) {
        for (ConsumerOffsets offsets : group.allOffsets()) {
            if (member.sharesWork()
                    && member.expressions().containsKey(offsets.topic().name())) {
                noteSeen(offsets);
            }
        }
        String warning = membershipOf(group).findDisagreement(group, ownTopics);
        if (warning != null && membershipOf(group).warning == null) {
            LOG.warn("{}", Text.printable("T" + warning.substring(1)));
        }
        membershipOf(group).warning = warning;
        if (cameOrWent) {
            List.copyOf(membershipOf(group).members.values()).forEach(GroupMember::membersChanged);
        }
    }
    /** Returns a group if there is one that the user may use. */
    @Nullable
    Group findUsable(String name) {
        Group group = services.table().find(vhost, name);
        return group != null && topicRights.mayUse(group) ? group : null;
    }

    private Membership membershipOf(Group group) {
        return services.coordinator().membershipOf(group);
    }
}
