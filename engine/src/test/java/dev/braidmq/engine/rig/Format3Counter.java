package dev.braidmq.engine.rig;

import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.ExtraFeature;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FormatRange;
import java.util.concurrent.atomic.AtomicLong;

/** A feature of a release that does not exist yet: a durable count, which a record of format 3 adds to. */
public final class Format3Counter implements ExtraFeature {
    public static final FormatRange FORMATS = new FormatRange(2, 3);
    public static final int TYPE = 254;
    public static final long INTERVAL_MILLIS = 20;

    private record Added(Format3Counter counter, long amount) implements Change {
        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(amount);
        }

        @Override
        public void apply() {
            counter.count.addAndGet(amount);
        }
    }

    private final AtomicLong count = new AtomicLong();
    private Recorder recorder;

    /** Any thread may ask. */
    public long count() {
        return count.get();
    }

    /** Adds without asking whether the level allows it. */
    public void add() {
        recorder.record(new Added(this, 1));
    }

    /** Makes the mistake of state that no record brought, which a checkpoint would then hold. */
    public void addWithoutRecord() {
        new Added(this, 1).apply();
    }

    @Override
    public void register(RecordTypes types) {
        types.add(TYPE, 3, in -> new Added(this, in.number()));
    }

    @Override
    public void snapshot(Snapshot changes) {
        if (count() > 0) {
            changes.add(new Added(this, count()));
        }
    }

    /** Counts up for as long as the engine runs, from when the level allows it. */
    @Override
    public void start(Recorder recorder, Scheduler scheduler) {
        this.recorder = recorder;
        Task.of(scheduler, task -> {
                    if (recorder.allows(TYPE) && task.beginStep()) {
                        add();
                    }
                    task.wakeAfter(INTERVAL_MILLIS);
                })
                .wake();
    }
}
