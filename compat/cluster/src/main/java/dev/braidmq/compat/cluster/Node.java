package dev.braidmq.compat.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** One Braid process, which keeps its ports across restarts. */
final class Node {
    /** What a node says of itself. */
    record Status(String leader, long term, String state, boolean voting, long logAddress, String logChecksum) {}

    final String name;
    final int amqpPort;
    final int nsqPort;
    final int nsqHttpPort;
    final int redisPort;
    final int rocketMqPort;
    final int grpcPort;
    final int httpPort;
    final int clusterPort;

    private final Path data;
    private final Path output;
    private final Http http;
    private Path braid;
    private boolean servesGrpc;
    private @Nullable Process process;

    Node(String name, Path braid, Path folder, Ports ports, Http http) {
        this.name = name;
        this.braid = braid;
        this.data = folder.resolve(name);
        this.output = folder.resolve(name + ".log");
        this.http = http;
        amqpPort = ports.take();
        nsqPort = ports.take();
        nsqHttpPort = ports.take();
        redisPort = ports.take();
        rocketMqPort = ports.take();
        grpcPort = ports.take();
        httpPort = ports.take();
        clusterPort = ports.take();
    }

    void start(List<String> options) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                braid.toString(),
                "serve",
                "--data-dir=" + data,
                "--bind=127.0.0.1",
                "--amqp-port=" + amqpPort,
                "--nsq-port=" + nsqPort,
                "--nsq-http-port=" + nsqHttpPort,
                "--nsq-lookup-port=off",
                "--redis-port=" + redisPort,
                "--rocketmq-port=" + rocketMqPort,
                "--http-port=" + httpPort));
        if (servesGrpc) {
            command.add("--rocketmq-grpc-port=" + grpcPort);
        }
        command.addAll(options);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()));
        // No node lives long enough for the optimising compiler to pay.
        builder.environment()
                .merge("JAVA_OPTS", "-Xmx512m -XX:TieredStopAtLevel=1", (callers, ours) -> ours + " " + callers);
        process = builder.start();
    }

    /** Has it open RocketMQ's gRPC port from its next start on. */
    void serveGrpc() {
        servesGrpc = true;
    }

    /** Sets the braid command that it is started with from now on. */
    void install(Path command) {
        braid = command;
    }

    boolean runs(Path command) {
        return braid.equals(command);
    }

    /** Returns a checksum of each file in its data folder. It must be stopped. */
    Map<Path, Long> fingerprint() throws IOException {
        Map<Path, Long> checksums = new TreeMap<>();
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                CRC32C checksum = new CRC32C();
                checksum.update(Files.readAllBytes(file));
                checksums.put(data.relativize(file), checksum.getValue());
            }
        }
        return checksums;
    }

    /** Starts it as a single node, which can serve only what is in its own folder. */
    void startAlone() throws IOException {
        Files.move(data.resolve("cluster"), data.resolveSibling(name + "-cluster"));
        start(List.of());
    }

    boolean isStarted() {
        return process != null;
    }

    void kill() throws InterruptedException {
        if (process != null) {
            process.destroyForcibly().waitFor();
            process = null;
        }
    }

    void stop() throws IOException, InterruptedException {
        Process running = Objects.requireNonNull(process);
        running.destroy();
        if (!running.waitFor(Waiting.PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            throw new IOException(name + " does not stop");
        }
        process = null;
        if (running.exitValue() != 0 && running.exitValue() != 143) {
            throw new IOException(name + " stopped with status " + running.exitValue());
        }
    }

    void signal(String signal) throws IOException, InterruptedException {
        String command =
                "kill -" + signal + " " + Objects.requireNonNull(process).pid();
        if (new ProcessBuilder("sh", "-c", command).inheritIO().start().waitFor() != 0) {
            throw new IOException("cannot send " + signal + " to " + name);
        }
    }

    void wipe() throws IOException {
        delete(data);
    }

    void requireAlive() {
        if (process != null && !process.isAlive()) {
            throw new IllegalStateException(name + " exited by itself, with status " + process.exitValue());
        }
    }

    boolean isReady() throws InterruptedException {
        requireAlive();
        try {
            http.get(httpPort, "/health/ready");
            return true;
        } catch (IOException notYet) {
            return false;
        }
    }

    Optional<Status> status() throws InterruptedException {
        JsonNode view;
        try {
            view = http.get(httpPort, "/api/braid/v1/cluster/local");
        } catch (IOException notYet) {
            return Optional.empty();
        }
        return view.path("members")
                .valueStream()
                .filter(member -> member.path("name").asText().equals(name))
                .findAny()
                .map(own -> new Status(
                        view.required("leader").asText(),
                        view.required("term").asLong(),
                        own.required("state").asText(),
                        own.required("voting").asBoolean(),
                        own.required("log_address").asLong(),
                        own.required("log_checksum").asText()));
    }

    List<String> output() throws IOException {
        return Files.exists(output) ? Files.readAllLines(output) : List.of();
    }

    static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
