package dev.braidmq.engine.delay;

import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says what is known of timers that cannot be read, and drops them when an operator gives them up. */
public final class DamagedTimers {
    private final Recorder recorder;
    private final DelayTable table;
    private final Delays delays;

    public DamagedTimers(Recorder recorder, DelayTable table, Delays delays) {
        this.recorder = recorder;
        this.table = table;
        this.delays = delays;
    }

    /** Returns the id by which a timer names its target. */
    public static long timerIdOf(Entry timer) {
        return Timers.targetOf(timer.tag());
    }

    /** Returns where a timer leads, if anywhere. */
    public @Nullable Destination targetOf(Entry timer) {
        return table.targetOf(timerIdOf(timer));
    }

    public List<Sequence> buckets() {
        return table.timers.buckets().stream().map(Timers.Bucket::sequence).toList();
    }

    public boolean isBucket(Sequence sequence) {
        return buckets().contains(sequence);
    }

    /** Has those that were passed over tried again. */
    public void retry() {
        delays.retryDamaged();
    }

    public void giveUp(Sequence bucket, long offset, Entry timer) {
        recorder.record(new DelayChanges.TimerTaken(table, bucketOf(bucket), offset, timer.bodyBytes(), timer.tag()));
    }

    /**
     * Drops the timers of a page. They led to the targets that count more timers than can be read.
     *
     * @param readable how many other timers there are for each id
     * @return how many each target has lost
     */
    public Map<Destination, Long> giveUpUnread(
            Sequence sequence, OffsetSet offsets, long bodyBytes, Map<Long, Long> readable) {
        Timers.Bucket bucket = bucketOf(sequence);
        Map<Destination, Long> lost = new LinkedHashMap<>();
        ArrayDeque<Destination> targets = new ArrayDeque<>(table.targets());
        long leftBytes = bodyBytes;
        long offset = -1;
        for (long left = offsets.size(); left > 0; left--) {
            while (!targets.isEmpty() && !lacksAny(targets.element(), readable)) {
                targets.remove();
            }
            Destination target = targets.peek();
            long tag = target == null ? 0 : Timers.tagOf(table.timerIdOf(target), 0);
            int shareBytes = (int) (leftBytes / left);
            leftBytes -= shareBytes;
            offset = offsets.nextPresent(offset + 1);
            recorder.record(new DelayChanges.TimerTaken(table, bucket, offset, shareBytes, tag));
            if (target != null) {
                lost.merge(target, 1L, Long::sum);
            }
        }
        return lost;
    }

    private boolean lacksAny(Destination target, Map<Long, Long> readable) {
        return table.heldFor(target).count() > readable.getOrDefault(table.timerIdOf(target), 0L);
    }

    private Timers.Bucket bucketOf(Sequence sequence) {
        return table.timers.buckets().stream()
                .filter(bucket -> bucket.sequence().equals(sequence))
                .findFirst()
                .orElseThrow();
    }
}
