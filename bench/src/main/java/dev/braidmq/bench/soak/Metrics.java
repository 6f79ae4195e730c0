package dev.braidmq.bench.soak;

import dev.braidmq.bench.harness.BrokerProcess;
import java.io.IOException;
import java.util.List;

/** One answer from the broker's {@code /metrics}. */
record Metrics(String text) {
    static Metrics of(BrokerProcess broker) throws IOException {
        return new Metrics(broker.get("/metrics"));
    }

    /** Adds up a metric over all its labels. */
    double sum(String name) throws IOException {
        List<String> samples = samples(name);
        if (samples.isEmpty()) {
            throw new IOException("/metrics has no " + name);
        }
        return total(samples);
    }

    /** The messages that the broker still holds for a consumer. */
    long unfinished() throws IOException {
        // An empty list does not exist, and so has no sample.
        return Math.round(sum("braid_queue_messages_ready")
                + sum("braid_queue_messages_unacknowledged")
                + sum("braid_group_messages_ready")
                + sum("braid_group_messages_unacknowledged")
                + total(samples("braid_list_length")));
    }

    private List<String> samples(String name) {
        return text.lines()
                .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
                .toList();
    }

    private static double total(List<String> samples) {
        return samples.stream()
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }
}
