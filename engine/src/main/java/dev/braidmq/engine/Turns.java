package dev.braidmq.engine;

import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.EngineLoop;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.store.Store;

/**
 * Takes the engine's turns. One comes after the input that arrived together has been handled: it runs the tasks that
 * are due, and closes the batch.
 */
final class Turns {

    /**
     * How long a batch of acknowledgements alone may stay open. Nobody waits for them, and a sync of their own would be
     * in the way of the next publish.
     */
    private static final int LINGER_MILLIS = 5;

    private final EngineLoop loop;
    private final EngineClock clock;
    private final Store store;
    private final Scheduler scheduler;

    private final Runnable turn = this::takeTurn;
    private boolean ticking;
    private boolean turnRequested;
    private boolean lingering;
    private long wakeUpMillis = Durations.NEVER;

    Turns(EngineLoop loop, EngineClock clock, Store store) {
        this.loop = loop;
        this.clock = clock;
        this.store = store;
        this.scheduler = new Scheduler(store, clock, this::requestTurn);
    }

    Scheduler scheduler() {
        return scheduler;
    }

    void startTicking() {
        if (!ticking) {
            ticking = true;
            loop.schedule(Store.TICK_MILLIS, this::tick);
        }
    }

    void catchUp() {
        clock.refresh();
        scheduler.runForASlice();
    }

    /** Makes the deliveries that are due, and returns the address at whose commit all that was done so far is safe. */
    long flush() {
        catchUp();
        return store.flush();
    }

    private void requestTurn() {
        if (!turnRequested) {
            turnRequested = true;
            loop.execute(turn);
        }
    }

    /** Runs after the input that came together has all been handled, so that it shares a batch. */
    private void takeTurn() {
        catchUp();
        if (store.flushUnlessAllHeldBack() && !lingering) {
            lingering = true;
            loop.schedule(LINGER_MILLIS, this::endLingering);
        }
        turnRequested = false;
        long delayMillis = scheduler.millisUntilDue();
        if (delayMillis <= Store.TICK_MILLIS && !scheduler.isStopped()) {
            wakeUpAfter(delayMillis);
        }
    }

    private void wakeUpAfter(long delayMillis) {
        // What is due now goes before any wake-up that is set, even one that is overdue.
        long dueMillis = delayMillis == 0 ? 0 : clock.uptimeMillis() + delayMillis;
        if (dueMillis < wakeUpMillis) {
            wakeUpMillis = dueMillis;
            loop.schedule(delayMillis, () -> {
                if (wakeUpMillis == dueMillis) {
                    wakeUpMillis = Durations.NEVER;
                    wakeDue();
                }
            });
        }
    }

    private void endLingering() {
        lingering = false;
        if (!scheduler.isStopped()) {
            flush();
        }
    }

    /** Some alarms are on the wall clock, which can be set, so no sleep is longer than a tick. */
    private void tick() {
        if (!scheduler.isStopped()) {
            loop.schedule(Store.TICK_MILLIS, this::tick);
            store.tick();
            wakeDue();
        }
    }

    private void wakeDue() {
        clock.refresh();
        scheduler.wakeDue();
        requestTurn();
    }
}
