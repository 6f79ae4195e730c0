package dev.braidmq.engine.publish;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.PublishRates;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.store.Pressure;
import dev.braidmq.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * Decides the {@link Admission} of one client's work, from the state of the disk and from the rates of what it has
 * published to.
 */
public final class AdmissionControl {
    private final Store store;
    private final EngineClock clock;
    private final PublishRates rates;

    private @Nullable Mailbox overRate;

    /** Its turn at that mailbox. Those who published later wait longer, so they cannot keep it waiting. */
    private double waitsForMillis;

    public AdmissionControl(Store store, EngineClock clock, PublishRates rates) {
        this.store = store;
        this.clock = clock;
        this.rates = rates;
    }

    public Admission admit(Admission.Work work) {
        return switch (work) {
            case PUBLISH -> admitPublish(isOverRate());
            case FINISH_PUBLISH -> waitIf(store.pressure() != Pressure.NONE);
            case OTHER -> waitIf(store.pressure() == Pressure.EVERYONE);
        };
    }

    /** Decides on a publish by the rate of its mailbox, whoever used that up. A mailbox that is yet to be made has none. */
    Admission admitPublishTo(@Nullable Mailbox mailbox) {
        return admitPublish(mailbox != null && rates.isOverRate(mailbox, clock.exactUptimeMillis()));
    }

    private Admission admitPublish(boolean isOverRate) {
        if (store.isLowOnSpace()) {
            return Admission.REFUSE_DISK_FULL;
        }
        return isOverRate ? Admission.WAIT_FOR_RATE : admit(Admission.Work.FINISH_PUBLISH);
    }

    private Admission waitIf(boolean isDiskBehind) {
        if (!isDiskBehind) {
            return Admission.GO;
        }
        return store.isLowOnSpace() && !store.isWaitingForReclamation()
                ? Admission.WAIT_FOR_SPACE
                : Admission.WAIT_FOR_DISK;
    }

    private boolean isOverRate() {
        if (overRate != null) {
            long uptimeMillis = clock.exactUptimeMillis();
            overRate = waitsForMillis > uptimeMillis && rates.isOverRate(overRate, uptimeMillis) ? overRate : null;
        }
        return overRate != null;
    }

    /** Counts a message that the client has just published against a mailbox's rate. */
    void publishedTo(Mailbox mailbox) {
        double nextTurnMillis = rates.takeTurn(mailbox, clock.uptimeMillis());
        if (nextTurnMillis > clock.uptimeMillis() && (overRate == null || nextTurnMillis > waitsForMillis)) {
            overRate = mailbox;
            waitsForMillis = nextTurnMillis;
        }
    }
}
