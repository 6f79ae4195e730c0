package dev.braidmq.engine.group;

import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.stats.RecentCounts;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.topic.Topic;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Records groups' commits. It holds back for a moment those that come with reads, so that reads cause no syncs of their
 * own.
 */
public final class OffsetCommits extends Task {
    private static final long HOLD_MILLIS = 100;

    private static final class Readings {
        final Map<Integer, Reading> byPartition = new TreeMap<>();
        final Traffic traffic = new Traffic();

        @Nullable
        RecentCounts deliveries;
    }

    private final Recorder recorder;

    private final Map<ConsumerOffsets, Readings> readings = new WeakHashMap<>();
    private final Set<ConsumerOffsets> heldBack = new LinkedHashSet<>();

    public OffsetCommits(Scheduler scheduler, Recorder recorder) {
        super(scheduler);
        this.recorder = recorder;
    }

    /**
     * Sets a group's offset in a partition.
     *
     * @param reset whether readers have yet to be moved there
     */
    public void record(Group group, Topic topic, int lane, long offset, boolean reset) {
        recorder.record(new GroupChanges.Committed(topic, group, lane, offset, reset, nowMillis()));
        Reading reading = readingOf(Objects.requireNonNull(group.offsetsIn(topic)), lane);
        reading.proposed = ConsumerOffsets.NONE;
        reading.told = false;
        reading.filteredTo = reset ? 0 : reading.filteredTo;
        reading.readTo = reset ? offset : Math.max(reading.readTo, offset);
    }
    /** Records a group's commits that are being held back. */
    public void recordHeldBack(ConsumerOffsets offsets) {
        if (heldBack.remove(offsets) && offsets.exists()) {
            readingsOf(offsets).byPartition.forEach((lane, reading) -> {
                if (reading.proposed != ConsumerOffsets.NONE) {
                    record(offsets.group(), offsets.topic(), lane, reading.proposed, false);
                }
            });
        }
    }
    /** Returns a group's offset in a partition, counting a commit that is being held back, or 0. */
    public long latest(ConsumerOffsets offsets, int lane) {
        ConsumerOffsets.Commit commit = offsets.commitIn(lane);
        return commit == null ? 0 : Math.max(commit.offset(), readingOf(offsets, lane).proposed);
    }
    /**
     * Returns the offset below which a partition's messages have been handed to a group, as far as is known since the
     * start.
     */
    public long readTo(ConsumerOffsets offsets, int lane) {
        return offsets.commitIn(lane) == null ? 0 : readingOf(offsets, lane).readTo;
    }

    /** Returns the counts of what a group has been handed, which begin when they are first asked for. */
    RecentCounts deliveriesOf(ConsumerOffsets offsets, long uptimeMillis) {
        Readings known = readingsOf(offsets);
        if (known.deliveries == null) {
            known.deliveries = new RecentCounts(uptimeMillis);
        }
        return known.deliveries;
    }

    public Traffic trafficOf(ConsumerOffsets offsets) {
        return readingsOf(offsets).traffic;
    }

    void holdBack(ConsumerOffsets offsets, int lane, long offset) {
        readingOf(offsets, lane).proposed = offset;
        heldBack.add(offsets);
        wakeAfter(HOLD_MILLIS);
    }
    /** The group must have an offset in the partition. */
    Reading readingOf(ConsumerOffsets offsets, int lane) {
        return readingsOf(offsets)
                .byPartition
                .computeIfAbsent(
                        lane,
                        absent -> new Reading(
                                Objects.requireNonNull(offsets.commitIn(lane)).offset()));
    }

    @Override
    protected void run() {
        while (!heldBack.isEmpty() && beginStep()) {
            recordHeldBack(heldBack.iterator().next());
        }
    }

    private Readings readingsOf(ConsumerOffsets offsets) {
        return readings.computeIfAbsent(offsets, absent -> new Readings());
    }
}
