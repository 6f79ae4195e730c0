package dev.braidmq.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.braidmq.broker.Broker;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.server.Server;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A base for tests that run commands in this JVM, against one broker for the class and a new vhost for each test. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithCommands {
    final Map<String, String> variables = new HashMap<>();
    Broker broker;
    Path folder;

    /** How far the broker's clock is ahead. */
    volatile Duration clockLead = Duration.ZERO;

    private final List<Connection> connections = new ArrayList<>();

    record Run(int exitCode, String out, String err) {}

    static Broker start(Path dataDir) throws StartupException {
        return start(dataDir, InstantSource.system());
    }

    static Broker start(Path dataDir, InstantSource clock) throws StartupException {
        Map<String, String> settings = new HashMap<>(Map.of("data-dir", dataDir.toString()));
        Server.SETTINGS.all().stream()
                .filter(setting -> setting.key().endsWith("-port"))
                .forEach(setting -> settings.put(setting.key(), "0"));
        return Server.start(Server.SETTINGS.of(settings), clock);
    }

    @BeforeAll
    final void startBroker(@TempDir Path temporary) throws StartupException {
        folder = temporary;
        broker = start(folder.resolve("data"), () -> Instant.now().plus(clockLead));
    }

    @AfterAll
    final void stopBroker() {
        broker.close();
    }

    /** The commands find the broker as they would one that was started from the same shell. */
    @BeforeEach
    final void makeVhost() {
        variables.clear();
        variables.put(
                "BRAID_HTTP_PORT",
                Integer.toString(broker.addresses().get("http").getPort()));
        variables.put("BRAID_VHOST", UUID.randomUUID().toString());
        ok("vhost create " + vhost());
    }

    @AfterEach
    final void disconnect() {
        connections.forEach(Connection::abort);
        connections.clear();
    }

    String vhost() {
        return variables.getOrDefault("BRAID_VHOST", "/");
    }

    Channel channel() throws Exception {
        return channel(broker);
    }

    Channel channel(Broker to) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost("127.0.0.1");
        factory.setPort(to.addresses().get("amqp").getPort());
        factory.setVirtualHost(vhost());
        factory.setAutomaticRecoveryEnabled(false);
        Connection connection = factory.newConnection("worker");
        connections.add(connection);
        return connection.createChannel();
    }

    /** Gives a RocketMQ group an offset in partition 0, as its client would. */
    void commitOffset(String group, String topic, int offset) throws IOException {
        Map<String, String> fields = Map.of(
                "consumerGroup", group, "topic", topic, "queueId", "0", "commitOffset", Integer.toString(offset));
        askRocketMq(15, fields);
    }

    /** Sends one request of RocketMQ's, which must succeed. */
    void askRocketMq(int code, Map<String, String> fields) throws IOException {
        byte[] header = new ObjectMapper()
                .writeValueAsBytes(Map.of(
                        "code", code, "flag", 0, "opaque", 1, "language", "JAVA", "version", 475, "extFields", fields));
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(),
                broker.addresses().get("rocketmq").getPort())) {
            DataOutputStream out = new DataOutputStream(socket.getOutputStream());
            out.writeInt(Integer.BYTES + header.length);
            out.writeInt(header.length);
            out.write(header);
            DataInputStream in = new DataInputStream(socket.getInputStream());
            assertThat(new String(in.readNBytes(in.readInt()), UTF_8)).contains("\"code\":0");
        }
    }

    /** Runs a command line whose arguments have no spaces. */
    Run run(String line, byte[] input, StringWriter err) {
        String[] arguments = line.split(" ", -1);
        StringWriter out = new StringWriter();
        int exitCode = Braid.commandLine(() -> new Shell(variables, new ByteArrayInputStream(input), null), arguments)
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments);
        return new Run(exitCode, out.toString(), err.toString());
    }

    Run run(String line) {
        return run(line, new byte[0], new StringWriter());
    }

    String ok(String line) {
        return ok(line, "");
    }

    String ok(String line, String input) {
        Run run = run(line, input.getBytes(UTF_8), new StringWriter());
        assertThat(run.exitCode).as("%s: %s", line, run.err).isZero();
        return run.out;
    }

    /** Expects a failure with one line, and returns that after the exit code. */
    String fails(String line) {
        Run run = run(line);
        assertThat(run.err).as(line).hasLineCount(1).startsWith("braid: ");
        return run.exitCode + " " + run.err.substring("braid: ".length()).strip();
    }

    JsonNode json(String line) throws IOException {
        return new ObjectMapper().readTree(ok(line + " --json"));
    }

    /** Returns a table's rows, without the heading and the vhost, and with one space between cells. */
    List<String> rows(String line) {
        return ok(line).lines()
                .skip(1)
                .map(row -> row.replace(vhost() + "  ", "").strip().replaceAll(" +", " "))
                .toList();
    }

    List<String> bodies(String peek) {
        return ok("peek " + peek + " --bodies").lines().toList();
    }
}
