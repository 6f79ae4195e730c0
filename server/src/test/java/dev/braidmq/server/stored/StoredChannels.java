package dev.braidmq.server.stored;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.sproutsocial.nsq.Client;
import com.sproutsocial.nsq.Message;
import com.sproutsocial.nsq.Subscriber;
import dev.braidmq.broker.fixture.Rows;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.nsq.scenarios.NsqSocket;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;

/** NSQ's topics in a kept folder, with channels at different places. */
public record StoredChannels(TestBroker broker) implements Contents {
    private static final String OWN = "/api/braid/v1";
    private static final int HOUR_MILLIS = 3_600_000;

    @Override
    public void write(Stage stage) throws Exception {
        var topic = stage.of("clicks");
        try (var publisher = connect();
                var ahead = connect()) {
            publisher.send("PUB " + topic, "emptied").ok();
            post("/topic/empty?topic=" + topic);
            for (var channel : List.of("ahead", "behind", "purged")) {
                post("/channel/create?topic=" + topic + "&channel=" + channel);
            }
            for (var body : List.of("finished", "back", "deferred", "held", "unread")) {
                publisher.send("PUB " + topic, body).ok();
            }
            publisher.send("DPUB " + topic + " " + HOUR_MILLIS, "delayed").ok();

            ahead.subscribe(topic, "ahead", 4);
            var held = List.of(ahead.next(), ahead.next(), ahead.next(), ahead.next());
            ahead.send("RDY 0")
                    .send("FIN " + held.get(0).id())
                    .send("REQ " + held.get(1).id() + " 5000")
                    .send("REQ " + held.get(2).id() + " " + HOUR_MILLIS)
                    .drain();
        }
        post("/channel/empty?topic=" + topic + "&channel=purged");
        post("/channel/pause?topic=" + topic + "&channel=purged");
    }

    @Override
    public void check(Stage stage) throws Exception {
        assertThat(broker.http().get(OWN + "/groups/%2F/" + stage.of("clicks")))
                .map(row -> Rows.text(row, "name", "paused", "ready"))
                .containsExactlyInAnyOrder("ahead false 3", "behind false 5", "purged true 0");
        assertThat(marks(consume(stage, "ahead", 3))).containsExactlyInAnyOrder("back/2", "held/2", "unread/1");
        var behind = consume(stage, "behind", 5);
        assertThat(marks(behind)).containsExactly("finished/1", "back/1", "deferred/1", "held/1", "unread/1");
        assertThat(behind)
                .map(Message::getTimestamp)
                .containsOnly(MILLISECONDS.toNanos(stage.time().toEpochMilli()));
    }

    @Override
    public void checkWhenDue(Stage stage) {
        assertThat(marks(consume(stage, "ahead", 2))).containsExactlyInAnyOrder("deferred/2", "delayed/1");
    }

    private NsqSocket connect() throws IOException {
        return new NsqSocket(broker.address("nsq")).write(bytes("  V2"));
    }

    private void post(String path) throws IOException {
        broker.nsqHttp().post(path, null);
    }

    /** Takes and finishes all that a channel has, which must come to that many, with nsq-j. */
    private List<Message> consume(Stage stage, String channel, int count) {
        var messages = new CopyOnWriteArrayList<Message>();
        var client = new Client();
        // Its own pool has six threads, which would reorder what the broker sent in order.
        client.setExecutor(Executors.newSingleThreadExecutor());
        try {
            var subscriber = new Subscriber(
                    client, 60, 1, "127.0.0.1:" + broker.address("nsq-lookup").getPort());
            subscriber.setMaxFlushDelayMillis(10);
            subscriber.subscribe(stage.of("clicks"), channel, 100, message -> {
                messages.add(message);
                message.finish();
            });
            eventually(() -> assertThat(messages).hasSize(count));
            awaitNone(stage, channel, "backlog");
        } finally {
            client.stop(1);
        }
        awaitNone(stage, channel, "consumers");
        return messages;
    }

    private void awaitNone(Stage stage, String channel, String field) {
        var path = OWN + "/channels/%2F/" + stage.of("clicks") + "/" + channel;
        eventually(() ->
                assertThat(Rows.text(broker.http().get(path), field)).as(field).isEqualTo("0"));
    }

    private static List<String> marks(List<Message> messages) {
        return messages.stream()
                .map(message -> new String(message.getData(), UTF_8) + "/" + message.getAttempts())
                .toList();
    }
}
