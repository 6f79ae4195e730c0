package dev.braidmq.engine.settings;

import java.util.Locale;

/**
 * How long a message that comes back to a queue or channel waits before it is delivered again.
 *
 * @param maxMillis the longest wait, which is at least {@code minMillis}
 * @param factor by how much each wait exceeds the one before, or 0 if they grow by {@code minMillis}
 */
public record DelayedRetry(Type type, long minMillis, long maxMillis, double factor) {
    /** The label that turns it off. */
    static final String DISABLED = "disabled";

    /** Which returns are delayed. Users and the log both know each by its label. */
    public enum Type {
        ALL,
        FAILED,
        RETURNED;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        static Type labelled(String label) {
            return valueOf(label.toUpperCase(Locale.ROOT));
        }
    }
}
