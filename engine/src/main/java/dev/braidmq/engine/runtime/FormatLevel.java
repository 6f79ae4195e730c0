package dev.braidmq.engine.runtime;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FormatRange;
import dev.braidmq.store.format.NewerRecordException;

/**
 * The format in which the log and its checkpoints are written. It never falls, and no record of a higher level is
 * written, so every node of a cluster can read all that its leader logs.
 */
@Durable
public final class FormatLevel implements DurableState {
    /** The level of a log that has never been raised. Format 1 had no levels, and is migrated to this one. */
    public static final int FIRST = 2;

    /** Every node supports a higher format, so its records may follow. */
    record Raised(FormatLevel format, int level) implements Change {
        static final int TYPE = 112;

        static Raised read(FieldReader in, FormatLevel format) {
            int level = in.integer();
            if (level > format.supported.newest()) {
                throw new NewerRecordException("format level " + level);
            }
            return new Raised(format, level);
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(level);
        }

        @Override
        public void apply() {
            format.level = level;
        }
    }

    private final RecordTypes types;
    private final FormatRange supported;
    private int level = FIRST;

    public FormatLevel(RecordTypes types, FormatRange supported) {
        this.types = types;
        this.supported = supported;
    }

    public int current() {
        return level;
    }

    boolean allows(int type) {
        return types.levelOf(type) <= level;
    }

    /** Throws IllegalStateException if a change may not be written yet, to the log or to a checkpoint. */
    public void check(Change change) {
        if (!allows(change.type())) {
            throw new IllegalStateException("record type " + change.type() + " needs format level "
                    + types.levelOf(change.type()) + ", and the level is " + level);
        }
    }

    @Override
    public void register(RecordTypes registry) {
        registry.add(Raised.TYPE, in -> Raised.read(in, this));
    }

    @Override
    public void snapshot(Snapshot changes) {
        if (level > FIRST) {
            changes.add(new Raised(this, level));
        }
    }
}
