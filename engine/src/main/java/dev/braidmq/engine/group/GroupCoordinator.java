package dev.braidmq.engine.group;

import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicManager;
import dev.braidmq.engine.topic.TopicRetention;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Knows what is going on in each group now: who is in it, and whether its backlog is being spread. It also makes
 * groups' own topics.
 */
public final class GroupCoordinator implements TopicRetention.Groups {
    private final GroupTable groups;
    private final GroupTopics ownTopics;
    private final OffsetCommits commits;
    private final TopicManager topics;

    private final Map<Group, Membership> memberships = new WeakHashMap<>();

    /** Whose backlog is being spread, in each topic where one is. */
    private final Map<Topic, ConsumerOffsets> spreading = new HashMap<>();

    public GroupCoordinator(GroupTable groups, GroupTopics ownTopics, OffsetCommits commits, TopicManager topics) {
        this.groups = groups;
        this.ownTopics = ownTopics;
        this.commits = commits;
        this.topics = topics;
    }

    /** Returns a group's members, by client id. */
    public List<GroupMember> members(Group group) {
        return List.copyOf(membershipOf(group).members.values());
    }
    /** Says how a group's members disagree on what they read, if they do. */
    public @Nullable String warning(Group group) {
        return membershipOf(group).warning;
    }
    /** Returns for how long a group has neither had a member on a topic nor committed. */
    public long awayMillis(ConsumerOffsets offsets, long nowMillis) {
        return isReading(offsets) ? 0 : Math.max(0, nowMillis - offsets.seenMillis());
    }
    /**
     * Returns one of a group's own topics, making it if the vhost's limit allows. Retries are the group's backlog even before it reads
     * any.
     */
    public Topic openOwnTopic(Vhost vhost, String name) {
        Topic found = Topic.in(vhost, name);
        if (found == null) {
            vhost.requireBelowQueueLimit(Address.Kind.TOPIC, name);
        }
        Topic topic = found != null ? found : topics.makeForGroups(vhost, name, TopicShape.open(1));
        Group owner = ownTopics.isRetryTopic(name)
                ? groups.find(vhost, Objects.requireNonNull(ownTopics.ownerOf(name)))
                : null;
        if (owner != null && owner.offsetsIn(topic) == null) {
            commits.record(owner, topic, 0, 0, false);
        }
        return topic;
    }
    /** Gives a group nothing of a topic until {@link #endSpread}. */
    public void beginSpread(ConsumerOffsets offsets) {
        spreading.put(offsets.topic(), offsets);
    }

    public void endSpread(Topic topic) {
        spreading.remove(topic);
    }

    public boolean isSpreading(Topic topic) {
        return !spreading.isEmpty() && spreading.containsKey(topic);
    }

    public void requireNotSpreading(Topic topic) {
        if (isSpreading(topic)) {
            throw new Refusal(
                    Refusal.Kind.LOCKED,
                    topic.vhost().describeTopic(topic.name()) + " is being spread; try again when that is done");
        }
    }

    public void requireSpreadFinished(ConsumerOffsets offsets) {
        if (offsets.isBehindBarrier() || isBeingSpread(offsets)) {
            throw new Refusal(
                    Refusal.Kind.LOCKED, offsets.group().describe() + " has not finished what was last spread for it");
        }
    }
    /** Returns the offset below which a spread lets a group be given a partition's messages now. */
    public long ceiling(ConsumerOffsets offsets, int lane) {
        if (isBeingSpread(offsets)) {
            return 0;
        }
        if (!offsets.isBehindBarrier()) {
            return Long.MAX_VALUE;
        }
        // Until a member has heard of the spread, it goes on with the originals that it holds.
        boolean holdsOriginals = isReading(offsets)
                && offsets.commits().entrySet().stream()
                        .anyMatch(commit ->
                                commit.getValue().reset() && !commits.readingOf(offsets, commit.getKey()).told);
        return lane < offsets.barrier().size() && !holdsOriginals
                ? offsets.barrier().get(lane)
                : 0;
    }

    @Override
    public boolean ownsTopic(String name) {
        return ownTopics.ownerOf(name) != null;
    }

    @Override
    public void recordCommits(Topic topic) {
        ConsumerOffsets.allIn(topic).forEach(commits::recordHeldBack);
    }

    boolean isBeingSpread(ConsumerOffsets offsets) {
        return offsets.equals(spreading.get(offsets.topic()));
    }

    Membership membershipOf(Group group) {
        return memberships.computeIfAbsent(group, absent -> new Membership());
    }

    /** Whether a member of a group subscribes to a topic. */
    private boolean isReading(ConsumerOffsets offsets) {
        return membershipOf(offsets.group()).isReading(offsets.topic());
    }

    /** Whether a group has members, and all of them subscribe to a topic. */
    public boolean isReadByAll(ConsumerOffsets offsets) {
        return membershipOf(offsets.group()).isReadByAll(offsets.topic());
    }
}
