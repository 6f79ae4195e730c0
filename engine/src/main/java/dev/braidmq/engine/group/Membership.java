package dev.braidmq.engine.group;

import dev.braidmq.engine.topic.Topic;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The clients that are in a group now, and the partitions that they have locked. Volatile. */
final class Membership {

    /** Who has a partition to themselves, and until when. */
    record Lock(String clientId, long untilMillis) {}

    /** By client id. */
    final Map<String, GroupMember> members = new TreeMap<>();

    /** By the id of the partition's sequence. */
    final Map<Long, Lock> locks = new HashMap<>();

    /** Set while its members disagree on what they read. */
    @Nullable
    String warning;

    boolean isReading(Topic topic) {
        return members.values().stream()
                .anyMatch(member -> member.sharesWork() && member.expressions().containsKey(topic.name()));
    }

    /** Members divide the partitions among them, so what one filters out of its own reaches nobody. */
    @Nullable
    String findDisagreement(Group group, GroupTopics ownTopics) {
        GroupMember first = null;
        for (GroupMember member : members.values()) {
            if (!member.sharesWork() || member.expressions().isEmpty()) {
                continue;
            }
            if (first == null) {
                first = member;
            } else if (!first.expressions().equals(member.expressions())) {
                return "the members of " + group.describe()
                        + " subscribe differently, so some messages reach none of them: " + show(first, ownTopics)
                        + ", but " + show(member, ownTopics) + "; give each subscription a group of its own";
            }
        }
        return null;
    }

    private static String show(GroupMember member, GroupTopics ownTopics) {
        Map<String, String> shown = new TreeMap<>(member.expressions());
        shown.keySet().removeIf(ownTopics::isRetryTopic);
        String text = shown.toString();
        return member.clientId() + " has " + (text.length() > 200 ? text.substring(0, 200) + "..." : text);
    }
}
