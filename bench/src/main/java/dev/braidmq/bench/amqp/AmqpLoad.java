package dev.braidmq.bench.amqp;

import dev.braidmq.bench.harness.BrokerProcess;
import java.io.IOException;
import java.util.List;

/** A tool that loads any AMQP broker. */
public interface AmqpLoad {
    /** What one run gave. Its p99s are from publish to delivery, one for each second, if the tool tells. */
    record Result(double messagesPerSecond, double cpuMicrosPerMessage, List<Double> p99sMillis) {}

    void announce();

    Result run(BrokerProcess broker) throws IOException, InterruptedException;
}
