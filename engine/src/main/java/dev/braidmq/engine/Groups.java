package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Text;
import dev.braidmq.engine.message.Value;
import dev.braidmq.store.index.Entry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A session's commands on groups and their members. {@link TopicRights} says who may use a group. */
public final class Groups {
    private static final Logger LOG = LoggerFactory.getLogger(Groups.class);
    private static final int MAX_NAME_BYTES = Partitions.MAX_NAME_BYTES - Group.RETRY_PREFIX.length();
    private static final int MAX_SOURCES = 1024;
    private static final long LOCK_MILLIS = 60_000;

    /**
     * What becomes of a message that a member could not handle.
     *
     * @param envelope the envelope that it has from now on
     * @param dead whether it goes to the group's dead letters, and not to its retries
     */
    public record Retry(Envelope envelope, long delayMillis, boolean dead) {}

    private final Session session;
    private final Core core;
    private final Map<GroupMember, Group> joined = new LinkedHashMap<>();

    Groups(Session session) {
        this.session = session;
        this.core = session.core;
    }

    /** Returns the name of the topic where a group's retries arrive. */
    public static String retryTopic(String group) {
        return Group.RETRY_PREFIX + group;
    }

    public static String deadLetterTopic(String group) {
        return Group.DEAD_PREFIX + group;
    }

    /** Returns the groups that the user may use, by name. */
    public List<GroupStatus> list() {
        return session.vhost.groups.values().stream()
                .filter(session.rights::mayUse)
                .map(this::statusOf)
                .toList();
    }

    public Optional<GroupStatus> status(String name) {
        return find(name).map(this::statusOf);
    }

    public GroupSettings settings(String name) {
        return find(name).map(group -> group.settings).orElse(GroupSettings.DEFAULT);
    }

    /** Returns a group's members, by client id. */
    public List<GroupMember> members(String name) {
        return find(name).map(group -> List.copyOf(group.members.values())).orElse(List.of());
    }

    /** Makes a group, or changes its settings. It takes the right to configure the group's retry topic. */
    public void declare(String name, GroupSettings settings) {
        session.requireOnTopic(Right.CONFIGURE, retryTopic(name));
        if (settings.maxRetries() < 0) {
            throw Refusal.precondition("a group's number of retries cannot be negative");
        }
        set(name, settings, open(name, List.of()).sources);
    }

    /** Returns the settings that a protocol keeps on a group, which are none if the user may use no such group. */
    public Map<String, Value> attributes(String name) {
        Group group = session.vhost.groups.get(name);
        return group == null || group.attributes.isEmpty() || !session.rights.mayUse(group)
                ? Map.of()
                : group.attributes;
    }

    /** Declares a group, and replaces those settings too. The caller bounds their size. */
    public void declare(String name, GroupSettings settings, Map<String, Value> attributes) {
        declare(name, settings);
        core.record(new AttributeChanges.GroupAttributesSet(open(name, List.of()), Map.copyOf(attributes)));
    }

    /** Deletes a group with its offsets, retries and dead letters. Returns false if there is none. */
    public boolean delete(String name) {
        session.requireOnTopic(Right.CONFIGURE, retryTopic(name));
        Group group = session.vhost.groups.get(name);
        if (group == null) {
            return false;
        }
        core.record(new GroupChanges.GroupDeleted(group));
        core.accessVersion++;
        group.positions.keySet().forEach(core::review);
        for (String owned : List.of(retryTopic(name), deadLetterTopic(name))) {
            Topic topic = session.vhost.topics.get(owned);
            if (topic != null) {
                core.delete(topic);
            }
        }
        return true;
    }

    /**
     * Deletes a group's offsets in one topic, which then keeps nothing for it. A member that still reads the topic starts
     * anew. For the group's retry topic, that deletes the retries.
     */
    public void deleteOffsets(String name, String topicName) {
        session.requireOnTopic(Right.CONFIGURE, retryTopic(name));
        Position position = requirePosition(name, topicName);
        if (topicName.equals(retryTopic(name))) {
            core.delete(position.topic);
        } else {
            core.record(new GroupChanges.PositionDeleted(position));
            core.review(position.topic);
        }
    }

    /**
     * Adds a member, in the place of any other with its client id. Call it again from time to time, and whenever the
     * member's expressions change. A member that is refused has left.
     */
    public void join(String name, GroupMember member) {
        // A group is durable, so making one takes some right. Without a topic to read, there is nothing to share.
        if (!session.vhost.groups.containsKey(name)
                && member.expressions().keySet().stream().allMatch(topic -> name.equals(Group.ownerOf(topic)))
                && !session.rights.may(Right.READ, retryTopic(name))) {
            return;
        }
        core.readClock();
        Group group;
        try {
            group = open(name, member.expressions().keySet());
        } catch (Refusal refusal) {
            leave(member);
            throw refusal;
        }
        if (member.expressions().containsKey(retryTopic(name)) && session.rights.may(Right.READ, retryTopic(name))) {
            session.partitions().openOwned(retryTopic(name));
        }
        joined.put(member, group);
        boolean isNew = !member.equals(group.members.put(member.clientId(), member));
        review(group, member, isNew);
    }

    public void leave(GroupMember member) {
        Group group = joined.remove(member);
        if (group != null && group.members.remove(member.clientId(), member) && exists(group) && !core.stopping) {
            core.readClock();
            review(group, member, true);
        }
    }

    /** Gives a client a partition to itself for a minute, or renews that, unless another client of the group has it. */
    public boolean lock(String name, String clientId, String topicName, int partition) {
        Topic topic = session.vhost.topics.get(topicName);
        if (topic == null || partition < 0 || partition >= topic.partitionCount()) {
            return false;
        }
        Group group = open(name, List.of(topicName));
        core.readClock();
        Group.Lock held = group.locks.get(topic.sequenceId(partition));
        if (held != null && !held.clientId().equals(clientId) && held.untilMillis() > core.nowMillis) {
            return false;
        }
        group.locks.put(topic.sequenceId(partition), new Group.Lock(clientId, core.nowMillis + LOCK_MILLIS));
        return true;
    }

    public void unlock(String name, String clientId, String topicName, int partition) {
        Topic topic = session.vhost.topics.get(topicName);
        if (topic != null) {
            find(name)
                    .ifPresent(group -> group.locks.computeIfPresent(
                            topic.sequenceId(partition),
                            (id, held) -> held.clientId().equals(clientId) ? null : held));
        }
    }

    /** Whether any of a group's partitions is locked, which shows that it reads in order. */
    public boolean hasLocks(String name) {
        return find(name).stream()
                .flatMap(group -> group.locks.values().stream())
                .anyMatch(lock -> lock.untilMillis() > core.nowMillis);
    }

    /** Puts the message that a locator names in one of a group's own topics. Its body is not copied. */
    public CompletableFuture<Retry> giveBack(String name, long locator, Function<TopicMessage, Retry> decide) {
        return session.partitions().withMessage(locator, failed -> {
            open(name, List.of(failed.topic()));
            Retry retry = decide.apply(failed);
            Topic topic = session.partitions().openOwned(retry.dead ? deadLetterTopic(name) : retryTopic(name));
            Entry entry = core.blobs.append(failed.message().withEnvelope(retry.envelope));
            topic.feed(core).send(0, entry, retry.envelope, retry.delayMillis);
            return retry;
        });
    }

    void close() {
        List.copyOf(joined.keySet()).forEach(this::leave);
    }

    /** Returns a group if there is one, and refuses if the user may not use it. */
    Optional<Group> find(String name) {
        Optional<Group> group = Optional.ofNullable(session.vhost.groups.get(name));
        group.ifPresent(session.rights::requireUse);
        return group;
    }

    Position requirePosition(String name, String topicName) {
        Topic topic = session.partitions().require(Right.READ, topicName);
        return find(name)
                .map(group -> group.positions.get(topic))
                .orElseThrow(() -> new Refusal(
                        Refusal.Kind.NOT_FOUND,
                        "no group '" + name + "' reads " + session.vhost.describeTopic(topicName)));
    }

    /** Returns a group that is about to read topics, making it if need be. */
    Group open(String name, Collection<String> topics) {
        Group group = find(name).orElse(null);
        List<String> known = group == null ? List.of() : group.sources;
        List<String> added = new ArrayList<>(0);
        for (String topic : topics) {
            if (!name.equals(Group.ownerOf(topic))) {
                session.rights.require(Right.READ, topic);
                if (!known.contains(topic)) {
                    added.add(topic);
                }
            }
        }
        if (group != null && added.isEmpty()) {
            return group;
        }
        added.addAll(0, known);
        validate(name, added);
        set(name, group == null ? GroupSettings.DEFAULT : group.settings, List.copyOf(added));
        return Objects.requireNonNull(session.vhost.groups.get(name));
    }

    static void validate(String name, List<String> sources) {
        if (name.isEmpty() || Text.encode(name).length > MAX_NAME_BYTES) {
            throw Refusal.precondition("a group's name must have 1 to " + MAX_NAME_BYTES + " bytes");
        }
        if (sources.size() > MAX_SOURCES) {
            throw Refusal.precondition("a group may read at most " + MAX_SOURCES + " topics; use another group");
        }
    }

    private void set(String name, GroupSettings settings, List<String> sources) {
        core.record(new GroupChanges.GroupSet(session.vhost, name, settings, sources));
        core.accessVersion++;
    }

    private boolean exists(Group group) {
        return group.equals(session.vhost.groups.get(group.name));
    }

    private GroupStatus statusOf(Group group) {
        group.positions.values().forEach(position -> position.recordProposed(core));
        return GroupStatus.of(group);
    }

    /** Follows up on a member that has come, stayed or gone. */
    private void review(Group group, GroupMember member, boolean cameOrWent) {
        for (Position position : group.positions.values()) {
            if (member.sharesWork()
                    && member.expressions().containsKey(position.topic.name)
                    && core.nowMillis - position.seenMillis >= Position.SEEN_GRAIN_MILLIS / 2) {
                core.record(new GroupChanges.Seen(position.topic, group, core.nowMillis));
            }
        }
        group.locks.values().removeIf(lock -> lock.untilMillis() <= core.nowMillis);
        String warning = group.findDisagreement();
        if (warning != null && group.warning == null) {
            LOG.warn("{}", Text.printable("T" + warning.substring(1)));
        }
        group.warning = warning;
        if (cameOrWent) {
            List.copyOf(group.members.values()).forEach(GroupMember::membersChanged);
        }
    }
}
