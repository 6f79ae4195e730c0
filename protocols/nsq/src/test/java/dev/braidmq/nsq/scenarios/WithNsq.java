package dev.braidmq.nsq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.nsq.scenarios.NsqSocket.batch;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.braidmq.admin.AdminDescriptor;
import dev.braidmq.amqp.AmqpDescriptor;
import dev.braidmq.broker.fixture.Messages;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.nsq.NsqDescriptor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A base for tests that reach a new broker through NSQ's ports. */
public abstract class WithNsq {
    private static final ObjectMapper JSON = new ObjectMapper();

    @RegisterExtension
    protected final TestBroker broker;

    private final List<NsqSocket> sockets = new ArrayList<>();

    protected record Answer(int status, String version, String body) {
        public JsonNode json() throws IOException {
            return JSON.readTree(body);
        }

        /** The status, and after it a failure's code. */
        public String outcome() throws IOException {
            return status == 200 ? "200" : status + " " + json().path("message").asText();
        }
    }

    protected WithNsq() {
        this(Protocols.of(new NsqDescriptor(), new AmqpDescriptor(), new AdminDescriptor()));
    }

    protected WithNsq(Protocols protocols) {
        broker = new TestBroker(protocols);
    }

    @AfterEach
    final void closeSockets() throws IOException {
        for (var socket : sockets) {
            socket.close();
        }
    }

    /** Hangs up first, since a broker that stops waits a while for its clients to. */
    protected final void restart() throws IOException {
        closeSockets();
        broker.restart();
    }

    /** A socket on which nothing has been sent. */
    protected final NsqSocket socket() throws IOException {
        return socket("nsq");
    }

    protected final NsqSocket connect() throws IOException {
        return socket().write(bytes("  V2"));
    }

    /** A consumer of a channel of the topic "t". */
    protected final NsqSocket subscribe(String channel, int ready) throws IOException {
        return connect().subscribe("t", channel, ready);
    }

    /** Publishes to the topic "t". */
    protected final void publish(String... bodies) throws IOException {
        connect()
                .send("MPUB t", batch(Stream.of(bodies).map(Messages::bytes).toList()))
                .ok();
    }

    /** Sends a request, given as "METHOD PATH", to nsqd's API. Each header is "NAME: VALUE". */
    protected final Answer nsqd(String request, String body, String... headers) throws IOException {
        return http("nsq-http", request, body, headers);
    }

    protected final Answer lookupd(String request, String... headers) throws IOException {
        return http("nsq-lookup", request, "", headers);
    }

    protected final void post(String path) throws IOException {
        assertThat(nsqd("POST " + path, "").outcome()).isEqualTo("200");
    }

    protected final List<String> topicNames() throws IOException {
        return nsqd("GET /stats?format=json", "").json().findValuesAsText("topic_name");
    }

    /** The statistics of the topic "t". */
    protected final JsonNode topic() throws IOException {
        return nsqd("GET /stats?format=json&topic=t", "").json().at("/topics/0");
    }

    protected final JsonNode channel(String name) throws IOException {
        return nsqd("GET /stats?format=json&topic=t&channel=" + name, "").json().at("/topics/0/channels/0");
    }

    protected final void awaitStat(String channel, String field, long expected) {
        eventually(() ->
                assertThat(channel(channel).path(field).asLong(-1)).as(field).isEqualTo(expected));
    }

    private NsqSocket socket(String listener) throws IOException {
        var socket = new NsqSocket(broker.address(listener));
        sockets.add(socket);
        return socket;
    }

    /** The JDK's clients will not send a Host or Origin of the caller's choice. */
    private Answer http(String listener, String request, String body, String... headers) throws IOException {
        var lines = new ArrayList<>(
                List.of(request + " HTTP/1.1", "Connection: close", "Content-Length: " + bytes(body).length));
        lines.addAll(List.of(headers));
        try (var socket = socket(listener)) {
            var parts = socket.write(bytes(String.join("\r\n", lines) + "\r\n\r\n" + body))
                    .rest()
                    .split("\r\n\r\n", 2);
            var version = Pattern.compile("(?i)x-nsq-content-type: (.*)").matcher(parts[0]);
            return new Answer(
                    Integer.parseInt(parts[0].split(" ", 3)[1]), version.find() ? version.group(1) : "", parts[1]);
        }
    }
}
