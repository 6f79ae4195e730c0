package dev.braidmq.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLConnection;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** A running Braid or one of its peers, and what Linux knows about it. Closing it is a kill -9. */
public final class BrokerProcess implements AutoCloseable {
    public static final String SMALL_HEAP = "-Xmx256m";
    private static final int NO_PORT = 0;
    private static final Duration START_LIMIT = Duration.ofMinutes(3);

    private final ConnectionFactory factory = new ConnectionFactory();
    private final Folder folder;
    private final Process process;
    /** By the name of Braid's listener. */
    private final Map<String, Integer> ports;

    private boolean killed;

    private BrokerProcess(ProcessBuilder builder, Folder folder, Map<String, Integer> ports) throws IOException {
        this.folder = folder;
        this.ports = new HashMap<>(ports);
        factory.setHost("127.0.0.1");
        factory.setPort(ports.getOrDefault("amqp", NO_PORT));
        factory.setAutomaticRecoveryEnabled(false);
        process = builder.redirectErrorStream(true)
                .redirectOutput(folder.output().toFile())
                .start();
    }

    /** Starts Braid, with these options before the caller's own {@code JAVA_OPTS}, which can so add a profiler. */
    public static BrokerProcess braid(Folder folder, String javaOptions) throws IOException, InterruptedException {
        return launchBraid(folder, javaOptions, List.of()).awaitListeners();
    }

    /** Starts Braid with RocketMQ's gRPC port too. */
    public static BrokerProcess braidWithGrpc(Folder folder) throws IOException, InterruptedException {
        int port = FreePorts.row()[0];
        BrokerProcess braid = launchBraid(folder, "", List.of("--rocketmq-grpc-port=" + port));
        braid.ports.put("rocketmq-grpc", port);
        return braid.awaitListeners();
    }

    /** Returns at once, since a node of a cluster serves only when the others are up. */
    public static BrokerProcess launchBraid(Folder folder, String javaOptions, List<String> options)
            throws IOException {
        int[] ports = FreePorts.row();
        ProcessBuilder builder = new ProcessBuilder(
                Workspace.ROOT.resolve("bin/braid").toString(),
                "serve",
                "--data-dir=" + folder.data(),
                "--bind=127.0.0.1",
                "--amqp-port=" + ports[0],
                "--nsq-port=" + ports[1],
                "--nsq-http-port=0",
                "--nsq-lookup-port=0",
                "--redis-port=" + ports[3],
                "--rocketmq-port=" + ports[2],
                "--http-port=" + ports[4],
                "--durability=sync");
        builder.command().addAll(options);
        builder.environment().merge("JAVA_OPTS", javaOptions, (callers, ours) -> ours + " " + callers);
        return new BrokerProcess(
                builder,
                folder,
                Map.of("amqp", ports[0], "nsq", ports[1], "rocketmq", ports[2], "redis", ports[3], "http", ports[4]));
    }

    public static BrokerProcess rabbitMq(Folder folder, Path installDir) throws IOException, InterruptedException {
        return rabbitMq(folder, installDir, FreePorts.row(), Map.of());
    }

    /** The ports are for AMQP, distribution and epmd. */
    public static BrokerProcess rabbitMq(Folder folder, Path installDir, int[] ports, Map<String, String> environment)
            throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(
                Workspace.ROOT.resolve("bench/start-rabbitmq").toString(),
                installDir.toString(),
                folder.data().toString(),
                String.valueOf(ports[0]),
                String.valueOf(ports[1]),
                String.valueOf(ports[2]));
        builder.environment().putAll(environment);
        return new BrokerProcess(builder, folder, Map.of("amqp", ports[0])).awaitListeners();
    }

    public static BrokerProcess nsqd(Folder folder, Path program) throws IOException, InterruptedException {
        int[] ports = FreePorts.row();
        ProcessBuilder builder = new ProcessBuilder(
                program.toString(),
                "--data-path=" + Files.createDirectories(folder.data()),
                "--tcp-address=127.0.0.1:" + ports[0],
                "--http-address=127.0.0.1:" + ports[1]);
        return new BrokerProcess(builder, folder, Map.of("nsq", ports[0])).awaitListeners();
    }

    /** It syncs before it answers, as Braid does. */
    public static BrokerProcess redis(Folder folder, Path program) throws IOException, InterruptedException {
        int port = FreePorts.row()[0];
        ProcessBuilder builder = new ProcessBuilder(program.toString(), "--bind", "127.0.0.1", "--port", "" + port);
        builder.command().addAll(List.of("--appendonly", "yes", "--appendfsync", "always", "--save", ""));
        builder.directory(Files.createDirectories(folder.data()).toFile());
        return new BrokerProcess(builder, folder, Map.of("redis", port)).awaitListeners();
    }

    /** The name server and the broker count as one. The broker may still be starting when this returns. */
    public static BrokerProcess rocketMq(Folder folder, String classpath, String flush, boolean withProxy)
            throws IOException, InterruptedException {
        int[] ports = FreePorts.row();
        // Its broker also takes the port two below its own.
        int brokerPort = ports[3];
        ProcessBuilder builder = new ProcessBuilder(
                Workspace.ROOT.resolve("bench/start-rocketmq").toString(),
                classpath,
                folder.data().toString(),
                String.valueOf(ports[0]),
                String.valueOf(brokerPort),
                flush);
        Map<String, Integer> listeners = Map.of("rocketmq", ports[0]);
        if (withProxy) {
            builder.command().add(String.valueOf(ports[2]));
            listeners = Map.of("rocketmq", ports[0], "rocketmq-grpc", ports[2]);
        }
        return new BrokerProcess(builder, folder, listeners).awaitListeners();
    }

    public InetSocketAddress address(String listener) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), Objects.requireNonNull(ports.get(listener)));
    }

    public Connection connect() throws IOException, TimeoutException {
        return factory.newConnection();
    }

    /** Asks Braid's HTTP API, as guest. */
    public String get(String path) throws IOException {
        return answerTo(request(path));
    }

    public String post(String path, String json) throws IOException {
        URLConnection request = request(path);
        request.setRequestProperty("content-type", "application/json");
        request.setDoOutput(true);
        try (OutputStream body = request.getOutputStream()) {
            body.write(json.getBytes(UTF_8));
        }
        return answerTo(request);
    }

    private URLConnection request(String path) throws IOException {
        URLConnection request = URI.create("http://127.0.0.1:" + address("http").getPort() + path)
                .toURL()
                .openConnection();
        request.setRequestProperty(
                "authorization", "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)));
        return request;
    }

    private static String answerTo(URLConnection request) throws IOException {
        try (InputStream answer = request.getInputStream()) {
            return new String(answer.readAllBytes(), UTF_8);
        }
    }

    /** A kill -9 that {@link #close} does not report. */
    public void kill() {
        killed = true;
        killAll(family());
    }

    public String uri() {
        return "amqp://127.0.0.1:" + factory.getPort();
    }

    /** User and system time of the broker and all its helper processes. */
    public long cpuNanos() {
        return family().stream()
                .flatMap(member -> member.info().totalCpuDuration().stream())
                .mapToLong(Duration::toNanos)
                .sum();
    }

    public long peakRssBytes() throws IOException {
        return status(process, "VmHWM:") * 1024;
    }

    public long rssBytes() throws IOException {
        return status(process, "VmRSS:") * 1024;
    }

    public long pid() {
        return process.pid();
    }

    public long threads() throws IOException {
        return status(process, "Threads:");
    }

    public long openFiles() throws IOException {
        try (Stream<Path> descriptors = Files.list(proc(process, "fd"))) {
            return descriptors.count();
        }
    }

    /** Fails with the broker's own output if it had already died, since that explains whatever a client saw. */
    @Override
    public void close() throws IOException {
        boolean died = !killed && !process.isAlive();
        killAll(family());
        if (died) {
            throw new IOException("the broker exited with " + process.exitValue() + ":\n" + output());
        }
    }

    static void killAll(List<ProcessHandle> processes) {
        processes.forEach(ProcessHandle::destroyForcibly);
        // Only a child can be waited for: in a container, nothing may reap the others.
        processes.stream()
                .filter(member -> ProcessHandle.current().children().anyMatch(member::equals))
                .forEach(child -> child.onExit().join());
    }

    private List<ProcessHandle> family() {
        return Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .toList();
    }

    public BrokerProcess awaitListeners() throws IOException, InterruptedException {
        long deadline = System.nanoTime() + START_LIMIT.toNanos();
        while (true) {
            try {
                for (String listener : ports.keySet()) {
                    if (listener.equals("amqp")) {
                        connect().close();
                    } else {
                        SocketChannel.open(address(listener)).close();
                    }
                }
                return this;
            } catch (IOException | TimeoutException e) {
                if (!process.isAlive() || System.nanoTime() > deadline) {
                    throw new IOException("the broker did not start:\n" + output(), e);
                }
                Thread.sleep(20);
            }
        }
    }

    private String output() throws IOException {
        return Files.readString(folder.output());
    }

    public static long status(Process process, String field) throws IOException {
        return Files.readAllLines(proc(process, "status")).stream()
                .filter(line -> line.startsWith(field))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }

    private static Path proc(Process process, String entry) {
        return Path.of("/proc", String.valueOf(process.pid()), entry);
    }
}
