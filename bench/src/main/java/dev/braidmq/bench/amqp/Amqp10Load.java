package dev.braidmq.bench.amqp;

import com.rabbitmq.client.Connection;
import dev.braidmq.bench.harness.BrokerProcess;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** The standard row's work over AMQP 1.0. It also says how busy the load was, to show that the broker set the rate. */
record Amqp10Load(int warmUpSeconds, int seconds) implements AmqpLoad {
    @Override
    public void announce() {
        System.out.printf(
                "AMQP 1.0, 1 kB on a quorum queue, %d unsettled, credit %d, accepting %d at once: %d s after %d s of warm-up%n",
                Amqp10Traffic.MAX_UNSETTLED,
                Amqp10Traffic.CREDIT,
                Amqp10Traffic.ACCEPTED_AT_ONCE,
                seconds,
                warmUpSeconds);
    }

    @Override
    public Result run(BrokerProcess broker) throws IOException {
        try (Connection connection = broker.connect()) {
            connection
                    .createChannel()
                    .queueDeclare(PerfTest.QUEUE, true, false, false, Map.of("x-queue-type", "quorum"));
        } catch (TimeoutException e) {
            throw new IOException("the broker did not answer", e);
        }
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        try (Amqp10Traffic traffic = new Amqp10Traffic(broker.address("amqp"), "/queues/" + PerfTest.QUEUE)) {
            traffic.run(warmUpSeconds);
            long brokerCpuNanos = broker.cpuNanos();
            long ownCpuNanos = threads.getCurrentThreadCpuTime();
            long began = System.nanoTime();
            long messages = traffic.run(seconds);
            double nanos = (double) (System.nanoTime() - began);
            double busy = (double) (threads.getCurrentThreadCpuTime() - ownCpuNanos) / nanos;
            System.out.printf(Locale.ROOT, "the load took %.0f%% of a core%n", 100 * busy);
            return new Result(
                    (double) messages * 1e9 / nanos,
                    (double) (broker.cpuNanos() - brokerCpuNanos) / 1e3 / (double) messages,
                    List.of());
        }
    }
}
