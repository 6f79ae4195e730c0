package dev.braidmq.admin.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.admin.AdminDescriptor;
import dev.braidmq.amqp.AmqpDescriptor;
import dev.braidmq.broker.fixture.Http;
import dev.braidmq.broker.fixture.Waiting;
import dev.braidmq.broker.fixture.WithClient;
import dev.braidmq.broker.protocol.Protocols;
import java.io.IOException;
import java.net.Socket;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A base for tests of the HTTP API, with one AMQP client. */
public abstract class WithApi extends WithClient {
    protected static final String OWN = "/api/braid/v1";

    static final Protocols PROTOCOLS = Protocols.of(new AmqpDescriptor(), new AdminDescriptor());

    protected WithApi() {
        this(PROTOCOLS);
    }

    protected WithApi(Protocols protocols) {
        super(protocols);
    }

    protected Http api() {
        return broker.http();
    }

    protected JsonNode own(String path) throws IOException {
        return api().get(OWN + path);
    }

    protected JsonNode act(String path) throws IOException {
        return api().post(OWN + path, Map.of());
    }

    /** Publishes to something that is given as "KIND/VHOST/NAME". */
    protected void publish(String destination, String... bodies) throws IOException {
        for (var body : bodies) {
            api().post(OWN + "/" + destination + "/publish", Map.of("payload", body));
        }
    }

    protected static List<String> column(JsonNode rows, String field) {
        return rows.valueStream().map(row -> row.at("/" + field).asText()).toList();
    }

    /** One of the lists in an import's report, as lines. */
    protected static List<String> remarks(JsonNode report, String list) {
        return report.get(list)
                .valueStream()
                .map(remark -> fields(remark, "what") + ": " + fields(remark, "reason"))
                .toList();
    }

    /** The values of some fields of a row, with spaces between. A slash leads into an object. */
    protected static String fields(JsonNode row, String... fields) {
        return Stream.of(fields).map(field -> row.at("/" + field).asText()).collect(Collectors.joining(" "));
    }

    protected Socket dial(String listener, String request) throws IOException {
        var socket = new Socket(
                broker.address(listener).getAddress(), broker.address(listener).getPort());
        socket.setSoTimeout(Waiting.PATIENCE_MILLIS);
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }

    /** Sends a request's lines as they are, since the JDK's clients will not, and returns the whole answer. */
    protected String raw(String... lines) throws IOException {
        try (var socket = dial("http", String.join("\r\n", lines) + "\r\nConnection: close\r\n\r\n")) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    protected static String asGuest() {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8));
    }
}
