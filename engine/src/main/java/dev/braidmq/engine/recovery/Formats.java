package dev.braidmq.engine.recovery;

import dev.braidmq.engine.format1.Format1Records;
import dev.braidmq.engine.format1.Format1Upgrade;
import dev.braidmq.engine.queue.DeadLetterHandler;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.state.UpgradeState;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.StateMachine;
import dev.braidmq.store.Store;
import dev.braidmq.store.format.FieldReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies stored records of every format to the state. It alone knows the packages that read the older formats. */
public final class Formats implements StateMachine {
    private final BrokerState state;
    private final Format1Records format1;
    private final Format1Upgrade upgrade;
    private @Nullable Runnable onUpgraded;

    public Formats(BrokerState state) {
        this.state = state;
        this.format1 = new Format1Records(state);
        this.upgrade = new Format1Upgrade(state);
    }

    @Override
    public void apply(int format, int type, FieldReader fields) {
        try {
            if (format == 1) {
                format1.apply(type, fields);
                new UpgradeState.Pending(state.upgrade(), format).apply();
                return;
            }
            boolean wasPending = state.upgrade().isPending();
            state.types().read(type, fields).apply();
            if (wasPending && !state.upgrade().isPending()) {
                announceUpgrade();
            }
        } catch (Refusal invalid) {
            throw new IllegalArgumentException(invalid.text(), invalid);
        }
    }

    @Override
    public List<Change> snapshot() {
        return state.snapshot();
    }
    /** Has an upgrade announced from now on. One that recovery replayed has been announced before. */
    public void listen(Runnable listener) {
        onUpgraded = listener;
    }
    /** Takes over the work that an older format left unfinished. It comes just before an epoch begins. */
    public void prepareForEpoch(Recorder recorder, Store store, DeadLetterHandler deadLetters) {
        upgrade.takeOverRejections(recorder, store, deadLetters);
    }
    /** Records the end of an upgrade, if one is pending. Only an engine that has begun an epoch may. */
    public void finishUpgrade(Recorder recorder) {
        if (state.upgrade().isPending()) {
            upgrade.readPatternsAsPcre(recorder);
            recorder.record(new UpgradeState.Finished(state.upgrade()));
            announceUpgrade();
        }
    }
    /** Returns what a start would warn of as it upgraded the data. */
    List<String> upgradeWarnings() {
        return state.upgrade().isPending() ? upgrade.warnings() : List.of();
    }

    private void announceUpgrade() {
        if (onUpgraded != null) {
            upgrade.report();
            onUpgraded.run();
        }
    }
}
