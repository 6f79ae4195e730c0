package dev.braidmq.engine.group;

import dev.braidmq.engine.topic.Topic;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The clients that are in a group now. Volatile. */
final class Membership {

    /** By client id. */
    final Map<String, GroupMember> members = new TreeMap<>();

    /** Set while its members disagree on what they read. */
    @Nullable
    String warning;

    /** What each member that shares work subscribed to when it was last heard, by client id. */
    private final Map<String, Map<String, String>> subscribed = new HashMap<>();

    /** How many of them have each set of expressions, so that a heartbeat need not be compared with every other member's. */
    private final Map<Map<String, String>, Integer> subscriberCounts = new HashMap<>();

    /** Adds a member or hears from it again, and returns whether it is new. */
    boolean put(GroupMember member) {
        forgetExpressions(member);
        if (member.sharesWork() && !member.expressions().isEmpty()) {
            subscribed.put(member.clientId(), member.expressions());
            subscriberCounts.merge(member.expressions(), 1, Integer::sum);
        }
        return !member.equals(members.put(member.clientId(), member));
    }

    /** Returns false if it was no member, or another had taken its place. */
    boolean remove(GroupMember member) {
        boolean wasMember = members.remove(member.clientId(), member);
        if (wasMember) {
            forgetExpressions(member);
        }
        return wasMember;
    }

    boolean isReading(Topic topic) {
        return subscriberCounts.keySet().stream().anyMatch(expressions -> expressions.containsKey(topic.name()));
    }

    boolean isReadByAll(Topic topic) {
        return !subscriberCounts.isEmpty()
                && subscriberCounts.keySet().stream().allMatch(expressions -> expressions.containsKey(topic.name()));
    }

    /** Members divide the partitions among them, so what one filters out of its own reaches nobody. */
    @Nullable
    String findDisagreement(Group group, GroupTopics ownTopics) {
        if (subscriberCounts.size() < 2) {
            return null;
        }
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

    private void forgetExpressions(GroupMember member) {
        Map<String, String> former = subscribed.remove(member.clientId());
        if (former != null) {
            subscriberCounts.computeIfPresent(former, (same, count) -> count == 1 ? null : count - 1);
        }
    }

    private static String show(GroupMember member, GroupTopics ownTopics) {
        Map<String, String> shown = new TreeMap<>(member.expressions());
        shown.keySet().removeIf(ownTopics::isRetryTopic);
        String text = shown.toString();
        return member.clientId() + " has " + (text.length() > 200 ? text.substring(0, 200) + "..." : text);
    }
}
