package dev.braidmq.engine;

import dev.braidmq.engine.format1.Format1Records;
import dev.braidmq.engine.format1.Format1Upgrade;
import dev.braidmq.store.StateMachine;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FileHeader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies stored records of every format to the state. It alone knows the packages that read the older formats. */
final class Formats implements StateMachine {
    private record Listeners(Administration administration, Runnable onUpgraded) {}

    private final State state;
    private @Nullable Listeners listeners;

    Formats(State state) {
        this.state = state;
    }

    @Override
    public void apply(int format, int type, FieldReader fields) {
        if (format < FileHeader.VERSION) {
            Format1Records.translate(type, fields, state::apply);
            state.upgradeFromFormat = format;
        } else {
            int from = state.upgradeFromFormat;
            state.apply(type, fields);
            if (from != 0 && state.upgradeFromFormat == 0) {
                announceUpgrade();
            }
        }
    }

    @Override
    public List<Change> snapshot() {
        return Snapshot.of(state);
    }

    /** Has an upgrade announced from now on. One that recovery replayed has been announced before. */
    void listen(Administration administration, Runnable onUpgraded) {
        listeners = new Listeners(administration, onUpgraded);
    }

    /** Records the end of an upgrade, if one is pending. Only an engine that has begun an epoch may. */
    void finishUpgrade(Core core) {
        if (state.upgradeFromFormat != 0) {
            core.record(new UpgradeChanges.Finished());
            announceUpgrade();
        }
    }

    private void announceUpgrade() {
        if (listeners != null) {
            Format1Upgrade.report(listeners.administration);
            listeners.onUpgraded.run();
        }
    }
}
