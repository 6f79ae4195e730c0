package dev.braidmq.net;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Shares the engine thread among connections. Each handles its input for a slice, and then lets the others have a turn. A
 * request cannot be interrupted, so one that was slow is logged with its client. Owned by the engine thread.
 */
public final class TimeSlices {
    private static final Logger LOG = LoggerFactory.getLogger(TimeSlices.class);

    static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** Others need several turns for one request, and one turn after each such overrun would be too few. */
    static final long OVERRUN_NANOS = TimeUnit.MILLISECONDS.toNanos(6);

    static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A shorter one may only have met a garbage collection, or been the first to need some code. */
    private static final long ALARMING_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long QUICK_NANOS = TimeUnit.MICROSECONDS.toNanos(100);
    private static final int MAX_UNTIMED = 11;

    /** How long a connection counts as active after its input, and the most that another waits for its sake. */
    private static final long ACTIVE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long LOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int LINES_IN_AN_INTERVAL = 10;

    private final LongSupplier nanoTime;

    private @Nullable Slice latest;

    /** When the input of a connection other than the latest was last handled. */
    private long othersActiveNanos;

    private long slowRequestCount;
    private long reportedNanos;
    private long intervalBeganNanos;
    private int lineCount;

    TimeSlices(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.intervalBeganNanos = nanoTime.getAsLong();
        this.reportedNanos = intervalBeganNanos;
        this.othersActiveNanos = intervalBeganNanos - ACTIVE_NANOS;
    }

    /** Returns how many requests have kept the other clients waiting for 100 ms or more. */
    public long slowRequestCount() {
        return slowRequestCount;
    }

    /** Returns one connection's slice. The description names the request at hand and its client, as printable text. */
    public Slice newSlice(Supplier<String> description) {
        return new Slice(description);
    }

    /** Runs a piece of a request that may come later than its connection's slice, and logs it likewise if it was slow. */
    public <T> T time(Supplier<String> description, Supplier<T> work) {
        long beganNanos = nanoTime.getAsLong();
        try {
            return work.get();
        } finally {
            long nowNanos = nanoTime.getAsLong();
            if (nowNanos - beganNanos >= SLOW_NANOS) {
                reportSlow(description, nowNanos - beganNanos, nowNanos);
            }
        }
    }

    private void reportSlow(Supplier<String> description, long tookNanos, long nowNanos) {
        if (nowNanos - reportedNanos < tookNanos) {
            // A piece within it has been reported.
            return;
        }
        reportedNanos = nowNanos;
        slowRequestCount++;
        if (nowNanos - intervalBeganNanos >= LOG_INTERVAL_NANOS) {
            intervalBeganNanos = nowNanos;
            lineCount = 0;
        }
        if (++lineCount <= LINES_IN_AN_INTERVAL) {
            LOG.atLevel(tookNanos >= ALARMING_NANOS ? Level.WARN : Level.INFO)
                    .log(
                            "No other client was served for {} ms during {}{}",
                            TimeUnit.NANOSECONDS.toMillis(tookNanos),
                            description.get(),
                            lineCount == LINES_IN_AN_INTERVAL
                                    ? "; for up to 10 s, more of these are only counted"
                                    : "");
        }
    }

    /** One connection's use of the thread. */
    public final class Slice {
        private final Supplier<String> description;
        private long beganNanos;
        private long requestBeganNanos;
        private long lastRequestNanos;
        private boolean overranBefore;
        private int untimedLeft;
        private boolean lastWasUntimed;

        private Slice(Supplier<String> description) {
            this.description = description;
        }

        public void begin() {
            if (latest != null && !latest.equals(this)) {
                othersActiveNanos = latest.requestBeganNanos;
            }
            latest = this;
            beganNanos = nanoTime.getAsLong();
            requestBeganNanos = beganNanos;
        }

        /** Notes that a request has been handled, and returns whether there is time for another. */
        public boolean endRequest() {
            long nowNanos = nanoTime.getAsLong();
            if (nowNanos - requestBeganNanos >= SLOW_NANOS) {
                reportSlow(description, nowNanos - requestBeganNanos, nowNanos);
            }
            untimedLeft = nowNanos - requestBeganNanos < QUICK_NANOS ? MAX_UNTIMED : 0;
            lastWasUntimed = false;
            lastRequestNanos = nowNanos - requestBeganNanos;
            requestBeganNanos = nowNanos;
            return nowNanos - beganNanos < SLICE_NANOS;
        }

        /** Returns how long the request took that {@link #endRequest} last noted. */
        long lastRequestNanos() {
            return lastRequestNanos;
        }

        /** Is like {@link #endRequest}, but while requests have been quick it reads the clock only after several. */
        public boolean endRoutineRequest() {
            lastWasUntimed = untimedLeft-- > 0;
            return lastWasUntimed || endRequest();
        }

        /**
         * Returns how long the connection must wait for its next slice. One that keeps overrunning gets half the time while
         * others are active. A single overrun costs nothing, since a garbage collection may have caused it.
         */
        public long end() {
            if (lastWasUntimed) {
                endRequest();
            }
            long tookNanos = requestBeganNanos - beganNanos;
            boolean overran = tookNanos >= OVERRUN_NANOS;
            boolean waits = overran && overranBefore && beganNanos - othersActiveNanos < ACTIVE_NANOS;
            overranBefore = overran;
            return waits ? Math.min(tookNanos, ACTIVE_NANOS) : 0;
        }

        /** Does the same for a slice that finished no request. It had to wait, which says nothing of how long the rest takes. */
        public long endUnfinished() {
            boolean hadOverrun = overranBefore;
            long waitNanos = end();
            overranBefore |= hadOverrun;
            return waitNanos;
        }

        /** Lets go of the connection, which has ended. */
        public void close() {
            if (equals(latest)) {
                othersActiveNanos = requestBeganNanos;
                latest = null;
            }
        }
    }
}
