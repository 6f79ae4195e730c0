package dev.braidmq.admin.console;

import org.jspecify.annotations.Nullable;

/** Where a backlog is going, in messages a second: how fast it grows, and how fast consumers finish its messages. */
record Trend(double growth, double finishing) {
    private static final int STEPS = 12;

    /** Looks back a minute, so that one burst is no trend. With no past to look at, the present rates stand in. */
    static Trend of(ResourceStats now, @Nullable Series past) {
        if (past != null) {
            long last = past.lastStep();
            long first = last;
            double finished = 0;
            int samples = 0;
            for (long step = last; step >= last - STEPS; step--) {
                if (!Float.isNaN(past.get(step, History.READY))) {
                    first = step;
                    finished += past.get(step, History.ACKNOWLEDGED);
                    samples++;
                }
            }
            if (first < last) {
                double seconds = (last - first) * (Series.STEP_MILLIS / 1000.0);
                return new Trend((backlogAt(past, last) - backlogAt(past, first)) / seconds, finished / samples);
            }
        }
        double finishing = now.flow().acknowledged().perSecond();
        return new Trend(now.flow().published().perSecond() - finishing, finishing);
    }

    private static double backlogAt(Series series, long step) {
        return series.get(step, History.READY) + series.get(step, History.UNACKNOWLEDGED);
    }
}
