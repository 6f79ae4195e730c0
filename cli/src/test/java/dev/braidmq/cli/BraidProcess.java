package dev.braidmq.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.braidmq.broker.config.Setting;
import dev.braidmq.server.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One run of the real launcher. Closing it is a kill -9. */
final class BraidProcess implements AutoCloseable {
    static final Path LAUNCHER = Path.of("../bin/braid").toAbsolutePath().normalize();
    static final Duration PATIENCE = Duration.ofSeconds(90);

    private final Process process;
    private final Path out;
    private final Path err;

    /** @param dir the working folder, which also gets the output */
    BraidProcess(Path launcher, Path dir, Map<String, String> variables, List<String> arguments) throws IOException {
        out = Files.createTempFile(dir, "out", ".txt");
        err = Files.createTempFile(dir, "err", ".txt");
        ProcessBuilder builder = new ProcessBuilder(launcher.toString());
        builder.command().addAll(arguments);
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.matches("BRAID_.*|.*JAVA.*_OPTIONS"));
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.put("JAVA_OPTS", "-Xmx256m -XX:TieredStopAtLevel=1");
        environment.putAll(variables);
        process = builder.directory(dir.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
    }

    /** Variables that put every listener that is on by default on a free port. */
    static final Map<String, String> FREE_PORTS = Server.SETTINGS.all().stream()
            .filter(setting -> Server.SETTINGS.everyPort("0").containsKey(setting.key()))
            .collect(Collectors.toMap(Setting::variable, setting -> "0"));

    static BraidProcess run(Path dir, String... arguments) throws IOException {
        return new BraidProcess(LAUNCHER, dir, Map.of(), List.of(arguments));
    }

    /** Starts a broker on free ports. Unless a flag says otherwise, its data is in the working folder's braid-data. */
    static BraidProcess serve(Path dir, String... flags) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("serve"));
        arguments.addAll(List.of(flags));
        return new BraidProcess(LAUNCHER, dir, FREE_PORTS, arguments);
    }

    BraidProcess awaitReady() throws IOException {
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .until(() -> out().contains("Braid is ready") || !process.isAlive());
        assertThat(out()).as(err()).contains("Braid is ready");
        return this;
    }

    int port(String listener) throws IOException {
        Matcher line = Pattern.compile("(?m)^" + listener + " +127\\.0\\.0\\.1:(\\d+)$")
                .matcher(awaitReady().out());
        assertThat(line.find()).as(out()).isTrue();
        return Integer.parseInt(line.group(1));
    }

    Connection connect() throws IOException, TimeoutException {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost("127.0.0.1");
        factory.setPort(port("amqp"));
        factory.setAutomaticRecoveryEnabled(false);
        return factory.newConnection();
    }

    int exitCode() throws IOException, InterruptedException {
        boolean exited = process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        close();
        assertThat(exited)
                .as("exited by itself; its output: %s%s", out(), err())
                .isTrue();
        return process.exitValue();
    }

    /** Sends SIGTERM and returns the exit code. */
    int terminate() throws IOException, InterruptedException {
        process.destroy();
        return exitCode();
    }

    /** Checks that the process failed with this code, having said one line in all, and returns the line. */
    String failure(int exitCode) throws IOException, InterruptedException {
        assertThat(exitCode()).as(err()).isEqualTo(exitCode);
        assertThat(out()).isEmpty();
        assertThat(err()).hasLineCount(1).startsWith("braid: ");
        return err();
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    String out() throws IOException {
        return Files.readString(out);
    }

    String err() throws IOException {
        return Files.readString(err);
    }

    /** Returns the log without the lines about slow requests, which a busy machine causes in a JVM that has just started. */
    String errWithoutStalls() throws IOException {
        return err().replaceAll(".*No other client was served for .*", "");
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
