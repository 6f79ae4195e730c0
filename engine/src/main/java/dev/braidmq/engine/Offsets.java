package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.store.SequenceReader;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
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
    public static final long NONE = Position.NONE;

    private static final int MAX_REMEMBERED_READERS = 256;

    private record Reader(String group, long topicId) {}

    /** A session's reads of one topic in a group's name, since it began or first met the topic's present width. */
    static final class Reads {
        /** That of the last read of each partition, or {@link #NONE}. */
        final long[] offsets;

        final long sinceMillis;

        private Reads(long[] known, int partitions, long sinceMillis) {
            this.offsets = Arrays.copyOf(known, partitions);
            this.sinceMillis = sinceMillis;
            Arrays.fill(offsets, known.length, partitions, NONE);
        }
    }

    /** A group and one of the partitions that it reads. */
    public record Place(String group, String topic, int partition) {}

    private final Session session;
    private final Core core;

    /** Where this session may have commits that are not logged yet. */
    private final Set<Position> proposing = new LinkedHashSet<>();

    /** Where this session last read in topics that have fences, by partition. The one used longest ago comes first. */
    private final Map<Reader, Reads> reads = new LinkedHashMap<>(0, 0.75f, true);

    Offsets(Session session) {
        this.session = session;
        this.core = session.core;
    }

    /** Returns the offset that a reader is to start from, or {@link #NONE}. */
    public long committed(Place place) {
        Topic topic = topicOf(place);
        Position position = session.groups()
                .find(place.group)
                .map(group -> group.positions.get(topic))
                .orElse(null);
        Position.Mark mark = position == null ? null : position.marks.get(place.partition);
        if (position == null || mark == null) {
            return NONE;
        }
        position.recordProposed(core);
        tell(topic, mark);
        return mark.offset;
    }

    /** Returns when a group first had an offset in any partition of the topic, or {@link #NONE}. */
    public long readingSince(Place place) {
        Position position = topicOf(place).positions.get(session.vhost.groups.get(place.group));
        return position == null ? NONE : position.sinceMillis;
    }

    /** Notes that all below an offset is finished. Returns false if a reset that no reader has followed overrules it. */
    public boolean commit(Place place, long offset) {
        return commit(place, offset, false);
    }

    /** Commits within a moment. It is for an offset that comes with a read, which should not cost a sync. */
    public void commitSoon(Place place, long offset) {
        commit(place, offset, true);
    }

    /** Gives a group that has no offset in a partition its first, so that retention waits for it. */
    public void begin(Place place, long offset) {
        Group group = session.vhost.groups.get(place.group);
        if (group == null || markOf(group, topicOf(place), place.partition) == null) {
            commit(place, offset);
        }
    }

    /** Hears that a group's reader wants to read from an offset. Returns where it must move first, or {@link #NONE}. */
    public long redirect(Place place, long offset) {
        Group group = session.vhost.groups.get(place.group);
        if (group == null || !session.rights.mayUse(group)) {
            return NONE;
        }
        if (!group.settings.enabled()) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, group.describe() + " is disabled");
        }
        Topic topic = topicOf(place);
        Position.Mark mark = markOf(group, topic, place.partition);
        if (mark == null) {
            return NONE;
        }
        if (mark.reset) {
            if (!mark.told || offset != mark.offset) {
                tell(topic, mark);
                return mark.offset;
            }
            core.record(new GroupChanges.Committed(topic, group, place.partition, offset, false, core.nowMillis));
        }
        mark.readTo = Math.max(0, Math.min(offset, topic.endOffset(place.partition)));
        return NONE;
    }

    /** Returns the group's offset if that is short of a fence which a read from the given one has reached, or {@link #NONE}. */
    public long committedBeforeFence(Place place, long readOffset) {
        Topic topic = topicOf(place);
        Group group = topic.fences.isEmpty() ? null : session.vhost.groups.get(place.group);
        Position.Mark mark = group == null ? null : markOf(group, topic, place.partition);
        long offset = mark == null || mark.reset ? readOffset : Math.max(mark.offset, mark.proposed);
        return topic.fences.isBetween(place.partition, offset, readOffset) ? offset : NONE;
    }

    /**
     * Commits, for a group, messages from its offset on that its filter does not take. Some readers commit only what they
     * were given, and would never reach a fence that such messages come before.
     */
    public void commitFiltered(Place place, long from, long to) {
        Group group = session.groups().open(place.group, List.of(place.topic));
        Position.Mark mark = markOf(group, topicOf(place), place.partition);
        if (mark != null) {
            mark.filteredFrom = from == mark.filteredTo ? mark.filteredFrom : from;
            mark.filteredTo = to;
            commit(place, to);
        }
    }

    /** Returns how many messages a second a group finishes in a topic. */
    public double rate(String group, String topic) {
        return session.groups()
                .find(group)
                .map(found -> found.positions.get(session.vhost.topics.get(topic)))
                .map(position -> Traffic.flowOf(
                                position.traffic, core.environment.clock().millis())
                        .acknowledged()
                        .perSecond())
                .orElse(0.0);
    }

    /** Counts messages that a read has handed to a group's reader. */
    public void countDelivered(Place place, int messages) {
        Topic topic = topicOf(place);
        count(topic, topic.positions.get(session.vhost.groups.get(place.group)), Traffic.Event.DELIVERED, messages);
    }

    /**
     * Moves a group to offsets, by partition, whether or not it has members. Returns them, cut to what is kept and
     * past a spread's copies. Some partitions alone cannot move while the group has copies to finish.
     */
    public Map<Integer, Long> reset(String groupName, String topicName, Map<Integer, Long> offsets) {
        Topic topic = session.partitions().require(Right.READ, topicName);
        offsets.keySet().forEach(topic::requirePartition);
        requireGroup(groupName);
        Group group = session.groups().open(groupName, List.of(topicName));
        Position position = group.positions.get(topic);
        if (position != null && (offsets.size() < topic.partitionCount() || position.equals(topic.spreading))) {
            position.requireSpreadFinished();
        }
        core.readClock();
        Map<Integer, Long> reached = new TreeMap<>();
        offsets.forEach((lane, wanted) -> {
            long kept = topic.partition(lane).nextKept(Math.max(topic.copiesEnd(lane), wanted));
            long offset = Math.min(kept, topic.endOffset(lane));
            core.record(new GroupChanges.Committed(topic, group, lane, offset, true, core.nowMillis));
            reached.put(lane, offset);
        });
        topic.feed(core).wakeAllWaiting();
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
        Topic topic = session.partitions().require(Right.READ, topicName);
        Group group = requireGroup(groupName);
        Map<Integer, Long> offsets = new TreeMap<>();
        Map<Integer, SequenceReader> readers = new HashMap<>();
        return Errand.start(session, errand -> () -> {
            topic.requireExists();
            Position position = group.positions.get(topic);
            if (onlyBack && position != null) {
                position.requireSpreadFinished();
            }
            while (offsets.size() < topic.partitionCount()) {
                int lane = offsets.size();
                long offset = readers.computeIfAbsent(
                                lane, absent -> core.store.reader(topic.partition(lane), errand::wake))
                        .offsetAt(timeMillis);
                if (offset < 0) {
                    return null;
                }

                Position.Mark mark = onlyBack ? markOf(group, topic, lane) : null;
                offsets.put(lane, mark == null ? offset : Math.min(offset, mark.offset));
            }
            return reset(groupName, topicName, offsets);
        });
    }

    /** Returns the session's last reads of a topic, for the caller to update. */
    Reads readsOf(String group, Topic topic) {
        Reader reader = new Reader(group, topic.id);
        Reads last = reads.get(reader);
        if (last == null || last.offsets.length < topic.partitionCount()) {
            long[] known = last == null ? new long[0] : last.offsets;
            last = new Reads(
                    known, topic.partitionCount(), core.environment.clock().millis());
            reads.put(reader, last);
            if (reads.size() > MAX_REMEMBERED_READERS) {
                reads.remove(reads.keySet().iterator().next());
            }
        }
        return last;
    }

    void close() {
        proposing.stream().filter(Position::exists).forEach(position -> position.recordProposed(core));
    }

    static Position.@Nullable Mark markOf(Group group, Topic topic, int lane) {
        Position position = group.positions.get(topic);
        return position == null ? null : position.marks.get(lane);
    }

    private boolean commit(Place place, long offset, boolean mayWait) {
        Topic topic = topicOf(place);
        // One beyond the end is from an earlier topic of this name. Taking it for the end would skip messages.
        long end = topic.endOffset(place.partition);
        if (offset < 0 || offset > end) {
            if (mayWait) {
                return false;
            }
            throw Refusal.precondition("an offset in this partition must be from 0 to " + end + ", not " + offset);
        }
        Group group = session.groups().open(place.group, List.of(place.topic));
        Position.Mark mark = markOf(group, topic, place.partition);
        if (mark != null && mark.reset) {
            return offset == mark.offset;
        }
        if (mark != null && offset >= mark.filteredFrom && offset < mark.filteredTo) {
            return commit(place, mark.filteredTo, mayWait);
        }
        core.readClock();
        Position position = group.positions.get(topic);
        boolean seenLately = position != null && core.nowMillis - position.seenMillis < Position.SEEN_GRAIN_MILLIS / 2;
        long before = mark == null ? 0 : Math.max(mark.offset, mark.proposed);
        if (mark != null) {
            count(topic, position, Traffic.Event.ACKNOWLEDGED, Math.max(0, offset - before));
        }
        // Other partitions may be waiting for this commit, so it is not held back.
        boolean reachesFence = topic.fences.isBetween(place.partition, before, offset);
        if (mark != null && mark.offset == offset && seenLately) {
            mark.proposed = NONE;
        } else if (position != null && mark != null && mayWait && !reachesFence) {
            mark.proposed = offset;
            if (proposing.add(position)) {
                proposing.removeIf(other -> !other.exists());
            }
            topic.feed(core).recordProposedSoon();
        } else {
            core.record(new GroupChanges.Committed(topic, group, place.partition, offset, false, core.nowMillis));
        }
        if (reachesFence) {
            topic.feed(core).wakeAllWaiting();
        }
        return true;
    }

    /** The other partitions may be waiting for a reader to hear of a spread. */
    private void tell(Topic topic, Position.Mark mark) {
        boolean isNews = mark.reset && !mark.told;
        mark.told = true;
        if (isNews && !topic.reserves.isEmpty()) {
            topic.feed(core).wakeAllWaiting();
        }
    }

    private void count(Topic topic, @Nullable Position position, Traffic.Event event, long messages) {
        session.count(event, messages);
        topic.count(event, messages, core.nowMillis);
        if (position != null) {
            position.traffic.count(event, messages, core.nowMillis);
        }
    }

    private Group requireGroup(String name) {
        return session.groups()
                .find(name)
                .orElseThrow(() -> new Refusal(
                        Refusal.Kind.NOT_FOUND, "no group '" + name + "' in vhost '" + session.vhost.name + "'"));
    }

    private Topic topicOf(Place place) {
        Topic topic = session.partitions().require(Right.READ, place.topic);
        topic.requirePartition(place.partition);
        return topic;
    }
}
