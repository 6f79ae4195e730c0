package dev.braidmq.bench.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.bench.harness.BrokerProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs Redis's load tool, which fails at the first error that it is answered with. */
record RedisBenchmark(BrokerProcess broker, int requests) {
    private static final String WORKLOAD = "-t lpush,rpop -d 200 -c 50 --csv";
    private static final Pattern RATE = Pattern.compile("^\"(LPUSH|RPOP)\",\"([\\d.]+)\"", Pattern.MULTILINE);

    static String serverVersion() throws IOException, InterruptedException {
        try {
            return output(List.of("redis-server", "--version")).strip();
        } catch (IOException e) {
            throw new IOException(
                    "put redis-server and redis-benchmark on the PATH; Debian's redis-server has both", e);
        }
    }

    /** Returns the requests a second of each command at each depth of pipeline. */
    Map<String, Double> run() throws IOException, InterruptedException {
        Map<String, Double> rates = new LinkedHashMap<>();
        for (int depth : List.of(16, 1)) {
            List<String> command = new ArrayList<>(List.of("redis-benchmark", "-h", "127.0.0.1", "-P", "" + depth));
            command.addAll(List.of("-p", "" + broker.address("redis").getPort()));
            command.addAll(List.of("-n", "" + (depth == 1 ? requests : 8 * requests)));
            command.addAll(List.of(WORKLOAD.split(" ", -1)));
            // On two busy cores, the JVM compiles for most of the first two runs.
            output(command);
            output(command);
            for (Matcher rate = RATE.matcher(output(command)); rate.find(); ) {
                rates.put(rate.group(1) + " -P " + depth, Double.parseDouble(rate.group(2)));
            }
        }
        if (rates.size() != 4) {
            throw new IOException("redis-benchmark reported only " + rates);
        }
        return rates;
    }

    private static String output(List<String> command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(String.join(" ", command) + " failed:\n" + output);
        }
        return output;
    }
}
