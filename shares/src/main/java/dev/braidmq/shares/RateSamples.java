package dev.braidmq.shares;

/** How a count becomes a rate. Time is cut into numbered samples, and the rate is that of the last whole one. */
public final class RateSamples {
    private static final int SAMPLE_MILLIS = 5000;

    private RateSamples() {}

    /** Returns the sample that a monotonic time is in. */
    public static int at(long millis) {
        return (int) Math.floorDiv(millis, (long) SAMPLE_MILLIS);
    }

    /** Whether what was counted in one sample gives the rate during another. Otherwise that is 0. */
    public static boolean givesRateIn(int counted, int current) {
        return current == counted + 1;
    }

    public static double perSecond(long countInSample) {
        return countInSample * 1000.0 / SAMPLE_MILLIS;
    }
}
