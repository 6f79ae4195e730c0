package dev.braidmq.nsq.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

/** The HTTP APIs of nsqd and nsqlookupd. */
class HttpApiTest extends WithNsq {
    @Test
    void mistakesGetNsqdsCodesAndPublishNothing() throws Exception {
        post("/topic/create?topic=t");
        var outcomes = """
                POST /pub?topic=t&defer=3600001 -> 400 INVALID_DEFER
                POST /pub?topic=%zz -> 400 INVALID_REQUEST
                POST /mpub -> 400 MISSING_ARG_TOPIC
                POST /mpub?topic=t&binary=true -> 413 BAD_BODY
                POST /topic/create?topic=a+b -> 400 INVALID_TOPIC
                POST /topic/empty?topic=a+b -> 400 INVALID_TOPIC
                POST /topic/delete?topic=none -> 404 TOPIC_NOT_FOUND
                POST /topic/pause -> 400 MISSING_ARG_TOPIC
                POST /channel/create?topic=a+b&channel=c -> 400 INVALID_ARG_TOPIC
                POST /channel/create?topic=t -> 400 MISSING_ARG_CHANNEL
                POST /channel/create?topic=t&channel=a+b -> 400 INVALID_ARG_CHANNEL
                POST /channel/pause?topic=t&channel=none -> 404 CHANNEL_NOT_FOUND
                POST /stats -> 405 METHOD_NOT_ALLOWED
                """;

        for (var line : outcomes.lines().toList()) {
            var request = line.substring(0, line.indexOf(" -> "));
            var answer = nsqd(request, "a");
            assertThat(request + " -> " + answer.outcome()).isEqualTo(line);
            assertThat(answer.version()).isEqualTo("nsq; version=1.0");
        }
        assertThat(nsqd("POST /mpub?topic=t&binary=true", "\0\0\0\2\0\0\0\1a").outcome())
                .isEqualTo("413 BAD_MESSAGE");
        assertThat(topic().path("message_count").asInt(-1)).isZero();
    }

    @Test
    void bodiesMayReachTheirLimitsAndNotPassThem() throws Exception {
        var largest = "x".repeat(MIB);

        assertThat(nsqd("POST /pub?topic=t", largest + "x").outcome()).isEqualTo("413 MSG_TOO_BIG");
        assertThat(nsqd("POST /mpub?topic=t", "a\n" + largest + "x").outcome()).isEqualTo("413 MSG_TOO_BIG");
        assertThat(nsqd("POST /mpub?topic=t", (largest + "\n").repeat(5)).outcome())
                .isEqualTo("413 BODY_TOO_BIG");
        assertThat(nsqd("POST /mpub?topic=t", "a\n".repeat(65_537)).outcome()).isEqualTo("413 BODY_TOO_BIG");
        assertThat(nsqd("POST /pub?topic=t", largest).outcome()).isEqualTo("200");

        assertThat(subscribe("c", 1).next().body()).isEqualTo(ByteBuffer.wrap(bytes(largest)));
    }

    @Test
    void lookupNamesTheHostThatTheClientReached() throws Exception {
        subscribe("c", 0);

        var answer = lookupd("GET /lookup?topic=t");

        assertThat(answer.version()).isEqualTo("nsq; version=1.0");
        assertThat(answer.json().path("channels")).hasToString("[\"c\"]");
        assertThat(answer.json().at("/producers/0/tcp_port").asInt())
                .isEqualTo(broker.address("nsq").getPort());
        assertThat(answer.json().at("/producers/0/http_port").asInt())
                .isEqualTo(broker.address("nsq-http").getPort());
        assertThat(hostIn(answer)).isEqualTo("127.0.0.1");
        assertThat(hostIn(lookupd("GET /lookup?topic=t", "Host: localhost:80"))).isEqualTo("localhost");
        assertThat(hostIn(lookupd("GET /nodes", "Host: [::1]:80"))).isEqualTo("::1");
    }

    @Test
    void advertisedHostReplacesIt() throws Exception {
        broker.set("advertise", "mq.example");
        publish("a");

        assertThat(hostIn(lookupd("GET /lookup?topic=t", "Host: localhost"))).isEqualTo("mq.example");
        assertThat(hostIn(nsqd("GET /info", ""))).isEqualTo("mq.example");
    }

    @Test
    void lookupApiMakesListsAndDeletes() throws Exception {
        assertThat(lookupd("GET /lookup").outcome()).isEqualTo("400 MISSING_ARG_TOPIC");
        assertThat(lookupd("GET /lookup?topic=t").outcome()).isEqualTo("404 TOPIC_NOT_FOUND");
        assertThat(lookupd("GET /channels?topic=t").body()).isEqualTo("{\"channels\":[]}");

        lookupd("POST /topic/create?topic=t");
        lookupd("POST /channel/create?topic=t&channel=c");

        assertThat(lookupd("GET /channels?topic=t").body()).isEqualTo("{\"channels\":[\"c\"]}");
        assertThat(lookupd("GET /nodes").json().at("/producers/0/topics")).hasToString("[\"t\"]");
        lookupd("POST /topic/delete?topic=t");
        assertThat(lookupd("GET /topics").body()).isEqualTo("{\"topics\":[]}");
    }

    @Test
    void lookupApiDeletesNoMessages() throws Exception {
        lookupd("POST /topic/create?topic=t");
        lookupd("POST /channel/create?topic=t&channel=c");
        publish("a");

        assertThat(lookupd("POST /channel/delete?topic=t&channel=c").outcome()).isEqualTo("409 NOT_EMPTY");
        assertThat(lookupd("POST /topic/delete?topic=t").outcome()).isEqualTo("409 NOT_EMPTY");

        var consumer = subscribe("c", 1);
        assertThat(consumer.finish(1)).containsExactly("a/1");
        consumer.drain();
        lookupd("POST /channel/delete?topic=t&channel=c");
        assertThat(lookupd("GET /channels?topic=t").body()).isEqualTo("{\"channels\":[]}");
    }

    @Test
    void statsShowClientsAndKeepControlCharactersOutOfText() throws Exception {
        var consumer =
                connect().send("IDENTIFY", "{\"client_id\":\"a\\u001bb\"}").ok().subscribe("t", "c", 5);
        publish("a", "b");
        consumer.finish(2);
        consumer.drain();

        var stats = nsqd("GET /stats?format=json", "").json();

        assertThat(stats.at("/topics/0/channels/0/clients/0/finish_count").asInt())
                .isEqualTo(2);
        assertThat(stats.at("/producers/0/pub_counts")).hasToString("[{\"topic\":\"t\",\"count\":2}]");
        assertThat(nsqd("GET /stats?format=json&include_clients=false", "").body())
                .doesNotContain("client_id");
        assertThat(nsqd("GET /stats", "").body()).contains("client_id: a").doesNotContain("\033");
    }

    private static String hostIn(Answer answer) throws IOException {
        return answer.json().findPath("broadcast_address").asText();
    }
}
