package dev.braidmq.engine.dedup;

import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.Recorder;

/**
 * The time by which keys age. It outlasts a restart as the wall clock does, but goes on by the uptime when that is set back,
 * since a key that stayed too long would drop a new message. It follows a step ahead, which may be a machine waking from sleep.
 */
final class WindowClock {
    /** A smaller step back is not worth a record. */
    private static final long TOLERANCE_MILLIS = 20;

    private final EngineClock clock;
    private final Recorder recorder;
    private final DedupTable table;

    /** What it showed when the uptime was 0. */
    private long baseMillis;

    WindowClock(EngineClock clock, Recorder recorder, DedupTable table) {
        this.clock = clock;
        this.recorder = recorder;
        this.table = table;
    }

    /** Goes on from no earlier than the last time that was stored. */
    void resume() {
        long lastMillis = 0;
        for (Generation generation : table.all()) {
            if (generation.rule == Rule.WINDOW) {
                lastMillis = Math.max(lastMillis, Math.max(generation.openedMillis, generation.latestMillis()));
            }
        }
        baseMillis = lastMillis - clock.uptimeMillis();
    }

    /** Returns the time, and records any step back that it finds. */
    long nowMillis() {
        long byWallClock = clock.nowMillis() + table.aheadMillis();
        long nowMillis = Math.max(byWallClock, baseMillis + clock.uptimeMillis());
        baseMillis = nowMillis - clock.uptimeMillis();
        if (nowMillis - byWallClock > TOLERANCE_MILLIS) {
            recorder.record(new DedupChanges.ClockSet(table, nowMillis - clock.nowMillis()));
        }
        return nowMillis;
    }
}
