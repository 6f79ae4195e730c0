package dev.braidmq.bench.harness;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** Order statistics of at least one measurement. */
public final class Samples {
    private final double[] sorted;

    public Samples(DoubleStream values) {
        sorted = values.toArray();
        if (sorted.length == 0) {
            throw new IllegalStateException("nothing was measured; run for longer, or with a larger count");
        }
        Arrays.sort(sorted);
    }

    public double median() {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    public double p99() {
        return sorted[(int) Math.ceil(sorted.length * 0.99) - 1];
    }

    public double max() {
        return sorted[sorted.length - 1];
    }

    public String spread() {
        return String.format(Locale.ROOT, sorted[0] < 1000 ? "%.2f to %.2f" : "%,.0f to %,.0f", sorted[0], max());
    }
}
