package dev.braidmq.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.braidmq.broker.Broker;
import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.cli.line.LineDescriptor;
import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.server.Server;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that a protocol needs only its own two files, and a place in the list of descriptors. */
class LineProtocolTest {
    private static final Protocols PROTOCOLS = Server.PROTOCOLS.with(new LineDescriptor());

    private final ControlledDisk disk = new ControlledDisk();
    private Broker broker;
    private Socket socket;
    private BufferedReader answers;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        Map<String, String> settings = PROTOCOLS.settings().everyPort("0");
        settings.put("data-dir", folder.resolve("data").toString());
        broker = Broker.start(PROTOCOLS, PROTOCOLS.settings().of(settings), InstantSource.system(), disk::wrap);
        socket = new Socket(InetAddress.getLoopbackAddress(), port("line"));
        socket.setSoTimeout(15_000);
        answers = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    }

    @AfterEach
    void stop() throws IOException {
        disk.allowSyncs();
        socket.close();
        broker.close();
    }

    @Test
    void publishesAndConsumes() throws IOException {
        send("PUT jobs first job", "PUT jobs second job", "SUB jobs");
        assertThat(read(4)).containsExactly("OK", "OK", "OK", "MSG 1 first job");

        send("ACK 1");
        assertThat(read(2)).containsExactlyInAnyOrder("OK", "MSG 2 second job");

        send("ACK 7", "HELLO");
        assertThat(read(2)).allMatch(line -> line.startsWith("ERR "));
    }

    @Test
    void aConfirmationWaitsForCommitUnasked() throws IOException {
        send("PUT jobs first");
        assertThat(read(1)).containsExactly("OK");
        assertThat(statusRow()).startsWith("1 1 0 ");

        disk.holdSyncs();
        send("PUT jobs second");
        await().until(() -> statusRow().startsWith("1 2 0 "));
        assertThat(answers.ready()).as("an answer before the sync").isFalse();

        disk.allowSyncs();
        assertThat(read(1)).containsExactly("OK");
    }

    @Test
    void aFullDiskHoldsBackAPublishAndNothingElse() throws IOException {
        disk.setFull(true);
        await().until(() -> braid("status").contains("low on disk space"));

        send("SUB jobs", "PUT jobs held");
        assertThat(read(1)).containsExactly("OK");
        assertThat(statusRow()).startsWith("1 0 0 ");
        assertThat(answers.ready()).as("an answer while the disk is full").isFalse();

        disk.setFull(false);
        assertThat(read(2)).containsExactlyInAnyOrder("OK", "MSG 1 held");
    }

    @Test
    void showsInTheCommandLineTheMetricsAndTheConsole() throws IOException {
        send("PUT jobs first", "PUT jobs second", "SUB jobs");
        assertThat(read(4)).endsWith("MSG 1 first");

        assertThat(statusRow()).startsWith("1 2 1 ");
        assertThat(braid("connections")).contains("Line");
        assertThat(braid("consumers")).contains("jobs");
        assertThat(braid("peek", "queue:jobs", "--bodies")).contains("second");
        assertThat(get("/metrics")).containsPattern("(?m)^braid_\\w*published\\w*\\{.*protocol=\"line\".*} 2$");
        assertThat(get("/console/core/protocols.js"))
                .contains("{\"id\":\"line\",\"label\":\"Line\",\"connection\":\"Line\",\"listener\":\"line\"}");
    }

    private void send(String... lines) throws IOException {
        socket.getOutputStream().write((String.join("\n", lines) + "\n").getBytes(UTF_8));
    }

    private List<String> read(int count) {
        return answers.lines().limit(count).toList();
    }

    /** Returns Line's row of {@code braid status} after its address: connections, published, delivered and rates. */
    private String statusRow() {
        String status = braid("status").replaceAll(" +", " ");
        String start = "line 127.0.0.1:" + port("line") + " ";
        assertThat(status).contains(start);
        return status.substring(status.indexOf(start) + start.length())
                .lines()
                .findFirst()
                .orElseThrow();
    }

    /** Runs a command, and returns its output and its errors. */
    private String braid(String... arguments) {
        var variables = Map.of("BRAID_HTTP_PORT", Integer.toString(port("http")));
        var output = new StringWriter();
        Braid.commandLine(() -> new Shell(variables, InputStream.nullInputStream(), null), arguments)
                .setOut(new PrintWriter(output, true))
                .setErr(new PrintWriter(output, true))
                .execute(arguments);
        return output.toString();
    }

    private String get(String path) throws IOException {
        var request =
                URI.create("http://127.0.0.1:" + port("http") + path).toURL().openConnection();
        request.setRequestProperty(
                "Authorization", "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)));
        try (InputStream body = request.getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    private int port(String listener) {
        return broker.addresses().get(listener).getPort();
    }
}
