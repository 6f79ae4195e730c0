package dev.braidmq.bench.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.bench.harness.BrokerProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs RabbitMQ's load tool, and reads the broker's CPU time at each of its reports so that both cover one span. */
public record PerfTest(Path jars, List<String> arguments, int warmUpSeconds, int seconds) implements AmqpLoad {
    public static final String QUEUE = "bench";

    private static final Pattern TIME = Pattern.compile("time:? ([\\d.]+) ?s");

    /** Messages are counted at the furthest point that the workload takes them to. */
    private static final List<Pattern> RATES = Stream.of("received", "confirmed", "sent")
            .map(stage -> Pattern.compile(stage + ": ([\\d.]+) msg/s"))
            .toList();

    private static final Pattern P99 = Pattern.compile("consumer latency: (?:\\d+/){4}(\\d+)");

    private record Tick(double seconds, double rate, long cpuNanos, String line) {}

    @Override
    public void announce() {
        System.out.printf(
                "PerfTest %s: %d s after %d s of warm-up, on %d cores%n",
                String.join(" ", arguments),
                seconds,
                warmUpSeconds,
                Runtime.getRuntime().availableProcessors());
    }

    @Override
    public Result run(BrokerProcess broker) throws IOException, InterruptedException {
        return run(broker, broker::cpuNanos);
    }

    /** Connects to one node, and counts the CPU time of all. */
    public Result run(BrokerProcess broker, LongSupplier cpuNanos) throws IOException, InterruptedException {
        Process process =
                new ProcessBuilder(command(broker)).redirectErrorStream(true).start();
        List<Tick> ticks = new ArrayList<>();
        StringBuilder output = new StringBuilder();
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                output.append(line).append('\n');
                Matcher time = TIME.matcher(line);
                if (time.find() && Math.round(Double.parseDouble(time.group(1))) >= warmUpSeconds) {
                    ticks.add(new Tick(Double.parseDouble(time.group(1)), rate(line), cpuNanos.getAsLong(), line));
                }
            }
        }
        double messages = 0;
        for (int i = 1; i < ticks.size(); i++) {
            messages += ticks.get(i).rate * (ticks.get(i).seconds - ticks.get(i - 1).seconds);
        }
        if (process.waitFor() != 0 || messages == 0 || !output.toString().contains("Reached time limit")) {
            throw new IOException("PerfTest failed, stopped early or moved no message after the warm-up:\n" + output);
        }
        Tick first = ticks.get(0);
        Tick last = ticks.get(ticks.size() - 1);
        return new Result(
                messages / (last.seconds - first.seconds),
                (last.cpuNanos - first.cpuNanos) / 1e3 / messages,
                ticks.stream()
                        .skip(1)
                        .flatMap(tick -> P99.matcher(tick.line).results())
                        .map(micros -> Long.parseLong(micros.group(1)) / 1e3)
                        .toList());
    }

    private List<String> command(BrokerProcess broker) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of(java, "-Duser.language=en", "-cp", jars + "/*"));
        command.addAll(List.of("com.rabbitmq.perf.PerfTest", "--uri", broker.uri(), "--queue", QUEUE));
        // One more second, because the report that falls on the time limit may not be printed.
        command.addAll(List.of("--time", String.valueOf(warmUpSeconds + seconds + 1)));
        command.addAll(arguments);
        return command;
    }

    private static double rate(String line) throws IOException {
        for (Pattern pattern : RATES) {
            Matcher rate = pattern.matcher(line);
            if (rate.find()) {
                return Double.parseDouble(rate.group(1));
            }
        }
        throw new IOException("no rate in PerfTest's report: " + line);
    }
}
