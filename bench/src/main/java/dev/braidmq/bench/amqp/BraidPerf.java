package dev.braidmq.bench.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Workspace;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Runs {@code braid perf}, and reads the broker's CPU time as the measurement begins and ends. */
record BraidPerf(List<String> arguments, int warmUpSeconds, int seconds) implements AmqpLoad {
    @Override
    public void announce() {
        System.out.printf(
                "braid perf %s: %d s after %d s of warm-up%n", String.join(" ", arguments), seconds, warmUpSeconds);
    }

    @Override
    public Result run(BrokerProcess broker) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(Workspace.ROOT.resolve("bin/braid") + "", "perf", broker.uri()));
        command.addAll(List.of("--warm-up=" + warmUpSeconds + "s", "--time=" + seconds + "s"));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        // Those are for the broker.
        builder.environment().remove("JAVA_OPTS");
        Process process = builder.start();
        String last = "";
        long beganCpuNanos = 0;
        long endedCpuNanos = 0;
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                last = line;
                beganCpuNanos = line.startsWith("warming up") ? broker.cpuNanos() : beganCpuNanos;
                endedCpuNanos = line.startsWith("measuring") ? broker.cpuNanos() : endedCpuNanos;
            }
        }
        if (process.waitFor() != 0 || beganCpuNanos == 0) {
            throw new IOException("braid perf failed, or had no warm-up: " + last);
        }
        double rate = Double.parseDouble(last.substring(0, last.indexOf(' ')).replace(",", ""));
        return new Result(rate, (double) (endedCpuNanos - beganCpuNanos) / 1e3 / seconds / rate, List.of());
    }
}
