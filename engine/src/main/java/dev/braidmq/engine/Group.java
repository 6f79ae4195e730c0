package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Readers that share a name and a {@link Position} in each of their topics. Durable state, but for its members and locks.
 *
 * <p>It owns two topics by their names: one for the messages that it gave back, and one for those that it gave up.
 */
final class Group {
    static final String RETRY_PREFIX = "%RETRY%";
    static final String DEAD_PREFIX = "%DLQ%";

    /** Who has a partition to themselves, and until when. */
    record Lock(String clientId, long untilMillis) {}

    final Vhost vhost;
    final String name;
    final Map<Topic, Position> positions = new LinkedHashMap<>();
    GroupSettings settings = GroupSettings.DEFAULT;

    /** See {@link AttributeChanges}. */
    Map<String, Value> attributes = Map.of();

    /** The names of the topics that it has read. Whoever may read them all may use the group and its own topics. */
    List<String> sources = List.of();

    /** By client id. */
    final Map<String, GroupMember> members = new TreeMap<>();

    /** By the id of the partition's sequence. */
    final Map<Long, Lock> locks = new HashMap<>();

    /** Set while its members disagree on what they read. */
    @Nullable
    String warning;

    Group(Vhost vhost, String name) {
        this.vhost = vhost;
        this.name = name;
    }

    /** Returns the name of the group that owns a topic, if it is that kind of topic. */
    static @Nullable String ownerOf(String topic) {
        if (topic.startsWith(RETRY_PREFIX)) {
            return topic.substring(RETRY_PREFIX.length());
        }
        return topic.startsWith(DEAD_PREFIX) ? topic.substring(DEAD_PREFIX.length()) : null;
    }

    boolean isReading(Topic topic) {
        return members.values().stream()
                .anyMatch(member -> member.sharesWork() && member.expressions().containsKey(topic.name));
    }

    /** Members divide the partitions among them, so what one filters out of its own reaches nobody. */
    @Nullable
    String findDisagreement() {
        GroupMember first = null;
        for (GroupMember member : members.values()) {
            if (!member.sharesWork() || member.expressions().isEmpty()) {
                continue;
            }
            if (first == null) {
                first = member;
            } else if (!first.expressions().equals(member.expressions())) {
                return "the members of " + describe() + " subscribe differently, so some messages reach none of them: "
                        + show(first) + ", but " + show(member) + "; give each subscription a group of its own";
            }
        }
        return null;
    }

    String describe() {
        return "group '" + name + "' in vhost '" + vhost.name + "'";
    }

    private static String show(GroupMember member) {
        Map<String, String> shown = new TreeMap<>(member.expressions());
        shown.keySet().removeIf(topic -> topic.startsWith(RETRY_PREFIX));
        String text = shown.toString();
        return member.clientId() + " has " + (text.length() > 200 ? text.substring(0, 200) + "..." : text);
    }
}
