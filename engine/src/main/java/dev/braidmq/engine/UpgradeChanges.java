package dev.braidmq.engine;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;

/** Changes that say whether a state that came from an older format has been upgraded. */
final class UpgradeChanges {
    private UpgradeChanges() {}

    /** In a checkpoint that a follower or a salvage wrote, remembers that the upgrade is yet to come. */
    record Pending(int fromFormat) implements Change {
        static Pending read(FieldReader in, State state) {
            return new Pending(in.integer());
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(fromFormat);
        }

        @Override
        public void applyTo(State state) {
            state.upgradeFromFormat = fromFormat;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.UPGRADE_PENDING;
        }
    }

    /** No record of an older format follows. */
    record Finished() implements Change {
        static Finished read(FieldReader in, State state) {
            return new Finished();
        }

        @Override
        public void writeTo(FieldWriter out) {}

        @Override
        public void applyTo(State state) {
            state.upgradeFromFormat = 0;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.UPGRADE_FINISHED;
        }
    }
}
