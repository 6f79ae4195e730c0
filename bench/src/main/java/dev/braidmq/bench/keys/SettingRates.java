package dev.braidmq.bench.keys;

import com.rabbitmq.client.Connection;
import dev.braidmq.bench.amqp.Receiver;
import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** What each setting costs: a backlog that fits the cache is filled and drained with it, and with none, in turns. */
record SettingRates(BrokerProcess broker, Report report, int bodyBytes) {
    private static final int KEYS = 1000;
    private static final int PREFETCH = 500;
    private static final String PLAIN = "plain";

    /** The rates are in messages a second. */
    private record Lap(double published, double drained, double cpuMicros, long faults) {}

    void measure(int count, int rounds) throws Exception {
        System.out.printf(Locale.ROOT, "%nBacklogs of %,d messages over %,d keys%n", count, KEYS);
        Map<String, Map<String, Object>> settings = new LinkedHashMap<>();
        settings.put(PLAIN, Map.of());
        settings.put("order-by", Map.of("x-order-by", KeyedQueue.KEY));
        settings.put("fair-by", Map.of("x-fair-by", KeyedQueue.KEY));
        settings.put("dedup-window", Map.of("x-dedup-window", 3_600_000));
        Map<String, List<Lap>> laps = new LinkedHashMap<>();
        long faults = 0;
        for (int round = 0; round <= rounds; round++) {
            for (Map.Entry<String, Map<String, Object>> setting : settings.entrySet()) {
                Lap lap = run(count, setting.getValue());
                faults += lap.faults;
                if (round > 0) {
                    laps.computeIfAbsent(setting.getKey(), name -> new ArrayList<>())
                            .add(lap);
                }
            }
        }
        List<Lap> plain = laps.getOrDefault(PLAIN, List.of());
        laps.forEach((name, own) -> {
            report.note(name + ": published", median(own, Lap::published), "msg/s");
            report.note(name + ": drained", median(own, Lap::drained), "msg/s");
            report.note(name + ": broker CPU for a message", median(own, Lap::cpuMicros), "us");
            if (!name.equals(PLAIN)) {
                report.atLeast(name + ": publishing, against plain", share(own, plain, Lap::published), 50, "%");
                report.atLeast(name + ": draining, against plain", share(own, plain, Lap::drained), 50, "%");
            }
        });
        report.exactly("messages out of order", faults, 0);
    }

    /** With one consumer, each of these queues keeps the order of a key. */
    private Lap run(int count, Map<String, Object> arguments) throws Exception {
        try (Connection connection = broker.connect()) {
            KeyedQueue queue = new KeyedQueue(connection, "rates", arguments);
            KeyOrder order = new KeyOrder(KEYS);
            long cpuBefore = broker.cpuNanos();
            long start = System.nanoTime();
            queue.fill(count, KEYS, bodyBytes, place -> place % KEYS);
            long filled = System.nanoTime();
            new Receiver(connection, queue.name(), PREFETCH, body -> {
                        int key = body.getInt();
                        int number = body.getInt();
                        order.begin(key, number);
                        order.end(key, number);
                        return true;
                    })
                    .await(count);
            Lap lap = new Lap(
                    count * 1e9 / (filled - start),
                    count * 1e9 / (System.nanoTime() - filled),
                    (broker.cpuNanos() - cpuBefore) / 1e3 / count,
                    order.faults());
            queue.delete();
            return lap;
        }
    }

    private static double share(List<Lap> own, List<Lap> plain, ToDoubleFunction<Lap> figure) {
        return 100 * median(own, figure) / median(plain, figure);
    }

    private static double median(List<Lap> laps, ToDoubleFunction<Lap> figure) {
        return new Samples(laps.stream().mapToDouble(figure)).median();
    }
}
