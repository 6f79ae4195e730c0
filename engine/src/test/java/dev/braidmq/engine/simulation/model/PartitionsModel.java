package dev.braidmq.engine.simulation.model;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.rig.TestMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A topic that is read by partition and offset, with its groups' offsets and its prepared messages. */
public final class PartitionsModel {
    /** How long a message is kept, and a prepared message waits. */
    public static final long PATIENCE_MILLIS = 72 * 3_600_000L;

    public record Arrival(TestMessage message, int partition, long offset, Moment at) {}

    public record Half(TestMessage message, int partition, Moment due) {}

    public record Mark(long offset, boolean reset) {}

    /** In order of arrival. */
    public final List<Arrival> arrivals = new ArrayList<>();

    public final List<List<Arrival>> partitions = new ArrayList<>();

    /** By locator. */
    public final Map<Long, Half> halves = new TreeMap<>();

    /** By group, and then by partition. */
    public final Map<String, Map<Integer, Mark>> marks = new TreeMap<>();

    /** For each partition, the offset below which retention has had the right to remove messages. */
    private final List<Integer> mayBeGone = new ArrayList<>();

    public PartitionsModel(int count) {
        widen(count);
    }

    public void widen(int count) {
        while (partitions.size() < count) {
            marks.values().forEach(byPartition -> byPartition.put(partitions.size(), new Mark(0, false)));
            partitions.add(new ArrayList<>());
            mayBeGone.add(0);
        }
    }

    /** Comes before every change, so that it sees each state for as long as that lasted. */
    public void passTime(Moment now) {
        for (int partition = 0; partition < partitions.size(); partition++) {
            List<Arrival> all = partitions.get(partition);
            int offset = mayBeGone.get(partition);
            while (offset < all.size() && !isNeeded(all.get(offset), now)) {
                offset++;
            }
            mayBeGone.set(partition, offset);
        }
    }

    public void append(TestMessage message, int partition, Moment now) {
        Arrival arrival = new Arrival(message, partition, endOffset(partition), now);
        partitions.get(partition).add(arrival);
        arrivals.add(arrival);
    }

    public long endOffset(int partition) {
        return partitions.get(partition).size();
    }

    public Mark mark(String group, int partition) {
        return marks.getOrDefault(group, Map.of()).get(partition);
    }

    public void setMark(String group, int partition, Mark mark) {
        marks.computeIfAbsent(group, absent -> new TreeMap<>()).put(partition, mark);
    }

    public boolean mustBeKept(Arrival arrival) {
        return arrival.offset >= mayBeGone.get(arrival.partition);
    }

    public void requireExtent(int partition, long startOffset, long endOffset) {
        require(endOffset == endOffset(partition), "the partition should end at %d", endOffset(partition));
        require(startOffset <= mayBeGone.get(partition), "all from %d should be kept", mayBeGone.get(partition));
    }

    private boolean isNeeded(Arrival arrival, Moment now) {
        return !arrival.at.plus(PATIENCE_MILLIS).mayBeDue(now)
                || marks.keySet().stream().anyMatch(group -> {
                    Mark mark = mark(group, arrival.partition);
                    return mark == null || mark.offset <= arrival.offset;
                });
    }
}
