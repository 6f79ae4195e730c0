package dev.braidmq.engine.group;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import java.util.HashSet;
import java.util.Set;

/**
 * A session's rights on topics and groups. Whoever may read all that a group has read may use the group, and may read
 * and write its own topics, which hold nothing else. So a consumer needs no rights but to read its topics.
 */
public final class TopicRights {
    private static final int MAX_REMEMBERED = 1024;

    /** One group may read another's dead letters, and so on, even in a circle. Rights are followed this far. */
    private static final int MAX_DEPTH = 2;

    private final Rights rights;
    private final GroupTable groups;
    private final GroupTopics ownTopics;

    // What was found allowed, so that patterns are not matched for each message.
    private final Set<String> readable = new HashSet<>();
    private final Set<String> writable = new HashSet<>();
    private final Set<Group> usableGroups = new HashSet<>();
    private long version;

    public TopicRights(Rights rights, GroupTable groups, GroupTopics ownTopics) {
        this.rights = rights;
        this.groups = groups;
        this.ownTopics = ownTopics;
    }
    /** Returns a topic on which the session has a right, or refuses. */
    public Topic topic(Right right, String name) {
        require(right, name);
        return Topic.require(rights.vhost(), name);
    }
    /** Refuses unless the session has a right on what an address names. */
    public void requireOn(Right right, Address address) {
        switch (address.kind()) {
            case EXCHANGE -> rights.requireOnExchange(right, address.name());
            case QUEUE -> rights.requireOnQueue(right, address.name());
            case TOPIC, CHANNEL, GROUP -> require(right, address.name());
            case UNDELIVERABLE -> {
                // Each of its messages is checked against its own source.
            }
            case LIST -> {
                if (!rights.may(right, address.name())) {
                    throw rights.refused(
                            right,
                            "list '" + address.name() + "' in vhost '"
                                    + rights.vhost().name() + "'");
                }
            }
        }
    }

    public boolean may(Right right, String topic) {
        return may(right, topic, 0);
    }

    private boolean may(Right right, String topic, int depth) {
        if (right == Right.CONFIGURE) {
            return rights.may(right, topic);
        }
        forgetIfOutdated();
        if (readable.size() + writable.size() > MAX_REMEMBERED) {
            readable.clear();
            writable.clear();
        }
        Set<String> allowed = right == Right.READ ? readable : writable;
        if (!allowed.contains(topic) && (rights.may(right, topic) || mayUseOwner(topic, depth))) {
            allowed.add(topic);
        }
        return allowed.contains(topic);
    }

    public void require(Right right, String topic) {
        if (!may(right, topic)) {
            rights.requireOnTopic(right, topic);
        }
    }

    public boolean maySee(String topic) {
        return may(Right.READ, topic) || may(Right.WRITE, topic);
    }

    /** Whether a topic belongs to a group that the session may use for what the group has read. */
    public boolean mayUseOwner(String topic) {
        return mayUseOwner(topic, 0);
    }

    private boolean mayUseOwner(String topic, int depth) {
        String owner = ownTopics.ownerOf(topic);
        Group group = owner == null ? null : groups.find(rights.vhost(), owner);
        return group != null && depth < MAX_DEPTH && !group.sources().isEmpty() && mayReadSources(group, depth + 1);
    }

    boolean mayUse(Group group) {
        forgetIfOutdated();
        if (usableGroups.contains(group)) {
            return true;
        }
        boolean mayUse = mayReadSources(group, 1) || may(Right.READ, ownTopics.retryTopic(group.name()));
        if (mayUse && usableGroups.size() < MAX_REMEMBERED) {
            usableGroups.add(group);
        }
        return mayUse;
    }

    public void requireUse(Group group) {
        if (!mayUse(group)) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED,
                    group.describe() + " has read a topic that this user may not; use another group, or grant read on '"
                            + ownTopics.retryTopic(group.name()) + "'");
        }
    }

    private void forgetIfOutdated() {
        if (version != rights.version() + groups.version()) {
            version = rights.version() + groups.version();
            readable.clear();
            writable.clear();
            usableGroups.clear();
        }
    }

    private boolean mayReadSources(Group group, int depth) {
        for (String source : group.sources()) {
            if (!may(Right.READ, source, depth)) {
                return false;
            }
        }
        return true;
    }
}
