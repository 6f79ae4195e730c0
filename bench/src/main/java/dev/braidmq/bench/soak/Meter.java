package dev.braidmq.bench.soak;

import dev.braidmq.bench.harness.Samples;
import java.util.stream.DoubleStream;

/** How one protocol's steady publisher and healthy consumer fare from {@link #begin} to {@link #end}, on any thread. */
final class Meter {
    /** @param silenceMillis the longest that the healthy consumer went without a message */
    record Service(double acknowledgedPerSecond, double p99Millis, double silenceMillis) {}

    private DoubleStream.Builder acknowledgementMillis = DoubleStream.builder();
    private boolean measuring;
    private long beginNanos;
    private long lastDeliveryNanos;
    private long silenceNanos;

    synchronized void begin(long nowNanos) {
        acknowledgementMillis = DoubleStream.builder();
        measuring = true;
        beginNanos = nowNanos;
        lastDeliveryNanos = nowNanos;
        silenceNanos = 0;
    }

    synchronized void acknowledged(long tookNanos) {
        if (measuring) {
            acknowledgementMillis.add(tookNanos / 1e6);
        }
    }

    synchronized void delivered(long nowNanos) {
        silenceNanos = Math.max(silenceNanos, nowNanos - lastDeliveryNanos);
        lastDeliveryNanos = nowNanos;
    }

    synchronized Service end(long nowNanos) {
        measuring = false;
        delivered(nowNanos);
        double spanMillis = (nowNanos - beginNanos) / 1e6;
        double[] millis = acknowledgementMillis.build().toArray();
        double p99Millis = millis.length == 0 ? spanMillis : new Samples(DoubleStream.of(millis)).p99();
        return new Service(millis.length * 1e3 / spanMillis, p99Millis, silenceNanos / 1e6);
    }
}
