package dev.braidmq.engine.keyspace;

/** Counts how often one client's command has had to wait and be run again. In the end it may not, so that it always ends. */
final class Reruns {
    private static final int MAX_WAITS = 4;

    /** A search that gets further each time may wait more often, but its list could grow as fast as it goes. */
    private static final int MAX_ADVANCES = 4096;

    private int waits;
    private int advances;

    boolean mayWaitAgain() {
        return waits < MAX_WAITS && advances < MAX_ADVANCES;
    }

    /** Hears how a run has ended. */
    void note(PayloadReader reader) {
        if (!reader.hasStopped()) {
            waits = 0;
            advances = 0;
        } else if (reader.hasAdvanced()) {
            waits = 0;
            advances++;
        } else {
            waits++;
        }
    }
}
