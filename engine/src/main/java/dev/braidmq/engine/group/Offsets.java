package dev.braidmq.engine.group;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.group.ConsumerOffsets.Commit;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.stats.RecentCounts;
import dev.braidmq.engine.stats.SessionTraffic;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A session's commands on groups' offsets. They take the right to read the topic, and to use the group.
 *
 * <p>Readers keep their own place and commit it now and then, so a reset has to reach them. From a reset until a reader
 * has been told of it and has read from there, commits are ignored and every other read is redirected.
 */
public final class Offsets {

    public static final long NONE = ConsumerOffsets.NONE;

    /** A group and one of the partitions that it reads. */
    public record Place(String group, String topic, int partition) {}

    private final GroupServices services;
    private final TopicRights topicRights;
    private final Groups groups;
    private final SessionTraffic traffic;
    private final PendingReads reads;

    private final OffsetCommits commits;

    /** Where this session may have commits that are not logged yet. */
    private final Set<ConsumerOffsets> proposing = new LinkedHashSet<>();

    public Offsets(
            GroupServices services,
            TopicRights topicRights,
            Groups groups,
            SessionTraffic traffic,
            PendingReads reads) {
        this.services = services;
        this.topicRights = topicRights;
        this.groups = groups;
        this.traffic = traffic;
        this.reads = reads;
        this.commits = services.commits();
    }

    /** Returns the offset that a reader is to start from, or {@link #NONE}. */
    public long committed(Place place) {
        Topic topic = topicOf(place);
        ConsumerOffsets offsets =
                groups.find(place.group).map(group -> group.offsetsIn(topic)).orElse(null);
        if (offsets == null || offsets.commitIn(place.partition) == null) {
            return NONE;
        }
        commits.recordHeldBack(offsets);
        return tell(offsets, place.partition);
    }
    /** Returns when a group first had an offset in any partition of the topic, or {@link #NONE}. */
    public long readingSince(Place place) {
        ConsumerOffsets offsets = offsetsAt(place);
        return offsets == null ? NONE : offsets.sinceMillis();
    }

    /**
     * Notes that all below an offset is finished. Returns false if a reset that no reader has followed overrules it.
     */
    public boolean commit(Place place, long offset) {
        return commit(place, offset, false);
    }

    /** Commits within a moment. It is for an offset that comes with a read, which should not cost a sync. */
    public void commitSoon(Place place, long offset) {
        commit(place, offset, true);
    }

    /** Gives a group that has no offset in a partition its first, so that retention waits for it. */
    public void begin(Place place, long offset) {
        if (commitIn(offsetsAt(place), place.partition) == null) {
            commit(place, offset);
        }
    }
    /** Hears that a group's reader wants to read from an offset. Returns where it must move first, or {@link #NONE}. */
    public long redirect(Place place, long offset) {
        Group group = groups.findUsable(place.group);
        if (group == null) {
            return NONE;
        }
        if (!group.settings().enabled()) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, group.describe() + " is disabled");
        }
        Topic topic = topicOf(place);
        ConsumerOffsets offsets = group.offsetsIn(topic);
        Commit commit = commitIn(offsets, place.partition);
        if (offsets == null || commit == null) {
            return NONE;
        }
        if (offsets.isPopped()) {
            services.recorder().record(services.table().readBy(offsets, false));
        }
        Reading reading = commits.readingOf(offsets, place.partition);
        if (commit.reset()) {
            if (!reading.told || offset != commit.offset()) {
                return tell(offsets, place.partition);
            }
            commits.record(group, topic, place.partition, offset, false);
        }
        reading.readTo = Math.max(0, Math.min(offset, topic.endOffset(place.partition)));
        return NONE;
    }
    /**
     * Returns the group's offset if that is short of a fence which a read from the given one has reached, or
     * {@link #NONE}.
     */
    public long committedBeforeFence(Place place, long readOffset) {
        Topic topic = topicOf(place);
        ConsumerOffsets offsets =
                topic.fences().isEmpty() ? null : services.table().offsetsOf(place.group, topic);
        Commit commit = commitIn(offsets, place.partition);
        long offset = offsets == null || commit == null || commit.reset()
                ? readOffset
                : commits.latest(offsets, place.partition);
        return topic.fences().isBetween(place.partition, offset, readOffset) ? offset : NONE;
    }
    /**
     * Commits, for a group, messages from its offset on that its filter does not take. Some readers commit only what
     * they were given, and would never reach a fence that such messages come before.
     */
    public void commitFiltered(Place place, long from, long to) {
        ConsumerOffsets offsets = groups.open(place.group, List.of(place.topic)).offsetsIn(topicOf(place));
        if (offsets != null && offsets.commitIn(place.partition) != null) {
            Reading reading = commits.readingOf(offsets, place.partition);
            reading.filteredFrom = from == reading.filteredTo ? reading.filteredFrom : from;
            reading.filteredTo = to;
            commit(place, to);
        }
    }

    /** Returns how many messages of a topic a group has lately been handed, as far as the broker knows since it started. */
    public RecentCounts.Sum deliveries(String group, String topic, RecentCounts.Window window) {
        long nowMillis = services.clock().exactUptimeMillis();
        return groups.find(group)
                .map(found -> found.offsetsIn(Topic.in(found.vhost(), topic)))
                .map(offsets -> commits.deliveriesOf(offsets, nowMillis).in(window, nowMillis))
                .orElse(RecentCounts.Sum.ZERO);
    }

    /** Counts messages that a read has handed to a group's reader. */
    public void countDelivered(Place place, int messages) {
        Topic topic = topicOf(place);
        count(topic, services.table().offsetsOf(place.group, topic), Traffic.Event.DELIVERED, messages);
    }

    /** Counts what POP has done. */
    public void count(ConsumerOffsets offsets, Traffic.Event event, long messages) {
        count(offsets.topic(), offsets, event, messages);
    }

    /**
     * Moves a group to offsets, by partition, whether or not it has members. Returns them, cut to what is kept and
     * past a spread's copies. Some partitions alone cannot move while the group has copies to finish.
     */
    public Map<Integer, Long> reset(String groupName, String topicName, Map<Integer, Long> offsets) {
        Topic topic = topicRights.topic(Right.READ, topicName);
        offsets.keySet().forEach(topic::requirePartition);
        requireGroup(groupName, topic);
        Group group = groups.open(groupName, List.of(topicName));
        ConsumerOffsets current = group.offsetsIn(topic);
        if (current != null
                && (offsets.size() < topic.partitionCount()
                        || services.coordinator().isBeingSpread(current))) {
            services.coordinator().requireSpreadFinished(current);
        }
        services.clock().refresh();
        requireRoom(current, topic);
        Map<Integer, Long> reached = new TreeMap<>();
        Map<Integer, Long> moved = new TreeMap<>();
        offsets.forEach((lane, wanted) -> {
            long kept =
                    topic.partition(lane).nextKept(Math.max(topic.spreadCopies().end(lane), wanted));
            long offset = Math.min(kept, topic.endOffset(lane));
            if (current == null || current.commitIn(lane) == null || commits.latest(current, lane) != offset) {
                moved.put(lane, offset);
            }
            commits.record(group, topic, lane, offset, true);
            reached.put(lane, offset);
        });
        if (!moved.isEmpty()) {
            groups.actor()
                    .did(Action.RESET
                            .on(new Address(Address.Kind.GROUP, topicName, groupName, 0))
                            .with("offsets", moved.toString()));
        }
        services.wakeReaders(topic);
        return reached;
    }

    /**
     * Moves a group, in every partition at once, to the first message that arrived at or after a time. It passes over a
     * spread's copies, since it gets their originals.
     *
     * @param onlyBack whether a partition where that would skip messages stays as it is. Copies that the group has not
     *     finished would then come beside their originals, so that is refused.
     */
    public CompletableFuture<Map<Integer, Long>> resetToTime(
            String groupName, String topicName, long timeMillis, boolean onlyBack) {
        Topic topic = topicRights.topic(Right.READ, topicName);
        Group group = requireGroup(groupName, topic);
        Map<Integer, Long> offsets = new TreeMap<>();

        return reads.start(pending -> {
            topic.requireExists();
            ConsumerOffsets current = group.offsetsIn(topic);
            if (onlyBack && current != null) {
                services.coordinator().requireSpreadFinished(current);
            }
            while (offsets.size() < topic.partitionCount()) {
                int lane = offsets.size();
                long offset = pending.readerOf(topic.partition(lane)).offsetAt(timeMillis);
                if (offset < 0) {
                    return null;
                }

                Commit commit = onlyBack ? commitIn(current, lane) : null;
                offsets.put(lane, commit == null ? offset : Math.min(offset, commit.offset()));
            }
            return reset(groupName, topicName, offsets);
        });
    }

    public void close() {
        proposing.forEach(commits::recordHeldBack);
    }

    private boolean commit(Place place, long offset, boolean mayWait) {
        Topic topic = topicOf(place);
        int lane = place.partition;
        // One beyond the end is from an earlier topic of this name. Taking it for the end would skip messages.
        long end = topic.endOffset(lane);
        if (offset < 0 || offset > end) {
            if (mayWait) {
                return false;
            }
            throw Refusal.precondition("an offset in this partition must be from 0 to " + end + ", not " + offset);
        }
        Group group = groups.open(place.group, List.of(place.topic));
        ConsumerOffsets offsets = group.offsetsIn(topic);
        Commit commit = commitIn(offsets, lane);
        if (commit != null && commit.reset()) {
            return offset == commit.offset();
        }
        if (offsets != null && commit != null && offsets.isPopped() && offset < commit.offset()) {
            // It is the last word of a member that used to pull, and POP has come further since.
            return true;
        }
        services.clock().refresh();
        boolean reachesFence;
        if (offsets == null || commit == null) {
            requireRoom(offsets, topic);
            reachesFence = topic.fences().isBetween(lane, 0, offset);
            commits.record(group, topic, lane, offset, false);
        } else {
            reachesFence = advance(offsets, lane, commit.offset(), offset, mayWait);
        }
        if (reachesFence) {
            services.wakeReaders(topic);
        }
        return true;
    }
    /** Moves an offset that the group has, and returns whether that reaches a fence. */
    private boolean advance(ConsumerOffsets offsets, int lane, long committed, long wanted, boolean mayWait) {
        Reading reading = commits.readingOf(offsets, lane);
        long offset = wanted >= reading.filteredFrom && wanted < reading.filteredTo ? reading.filteredTo : wanted;
        long before = commits.latest(offsets, lane);
        count(offsets.topic(), offsets, Traffic.Event.ACKNOWLEDGED, Math.max(0, offset - before));
        boolean seenLately = offsets.wasSeenAbout(services.clock().nowMillis());
        // Other partitions may be waiting for such a commit, so it is not held back.
        boolean reachesFence = offsets.topic().fences().isBetween(lane, before, offset);
        if (committed == offset && seenLately) {
            reading.proposed = NONE;
        } else if (mayWait && !reachesFence) {
            commits.holdBack(offsets, lane, offset);
            if (proposing.add(offsets)) {
                proposing.removeIf(other -> !other.exists());
            }
        } else {
            commits.record(offsets.group(), offsets.topic(), lane, offset, false);
        }
        return reachesFence;
    }
    /**
     * Returns the committed offset, of which a reader is about to be told. The other partitions may be waiting for it
     * to hear of a spread.
     */
    private long tell(ConsumerOffsets offsets, int lane) {
        Commit commit = Objects.requireNonNull(offsets.commitIn(lane));
        Reading reading = commits.readingOf(offsets, lane);
        boolean isNews = commit.reset() && !reading.told;
        reading.told = true;
        if (isNews && !offsets.topic().spreadCopies().isEmpty()) {
            services.wakeReaders(offsets.topic());
        }
        return commit.offset();
    }

    private void count(Topic topic, @Nullable ConsumerOffsets offsets, Traffic.Event event, long messages) {
        traffic.count(event, messages);
        services.statistics().count(topic, event, messages);
        if (offsets != null) {
            long nowMillis = services.clock().uptimeMillis();
            commits.trafficOf(offsets).count(event, messages, nowMillis);
            if (event == Traffic.Event.DELIVERED) {
                commits.deliveriesOf(offsets, nowMillis).add(messages, nowMillis);
            }
        }
    }

    /** A group's first offset in a topic pays for all of them. */
    private void requireRoom(@Nullable ConsumerOffsets current, Topic topic) {
        if (current == null) {
            services.budget()
                    .requireReserve(
                            ConsumerOffsets.priceOf(topic.partitionCount()), "a group's offsets in another topic");
        }
    }

    private Group requireGroup(String name, Topic topic) {
        return groups.find(name)
                .orElseThrow(() -> Refusal.notFound(
                        "no group '" + name + "' in vhost '" + topic.vhost().name() + "'"));
    }

    private @Nullable ConsumerOffsets offsetsAt(Place place) {
        return services.table().offsetsOf(place.group, topicOf(place));
    }

    private static @Nullable Commit commitIn(@Nullable ConsumerOffsets offsets, int lane) {
        return offsets == null ? null : offsets.commitIn(lane);
    }

    private Topic topicOf(Place place) {
        Topic topic = topicRights.topic(Right.READ, place.topic);
        topic.requirePartition(place.partition);
        return topic;
    }
}
