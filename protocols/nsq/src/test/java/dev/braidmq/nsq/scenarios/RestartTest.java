package dev.braidmq.nsq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.nsq.scenarios.NsqSocket.batch;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** What a restart keeps, and what it drops. */
class RestartTest extends WithNsq {
    @Test
    void unfinishedMessagesKeepTheirIdTimeAndAttempts() throws Exception {
        publish("finished", "held", "retried", "unread");
        var consumer = subscribe("c", 1);
        consumer.finish(1);
        consumer.next();
        var retried = consumer.send("RDY 2").next();
        consumer.send("REQ " + retried.id() + " 0").next();
        consumer.send("RDY 0").send("REQ " + retried.id() + " 0").drain();

        broker.restart();

        var again = subscribe("c", 5);
        assertThat(again.next().mark()).isEqualTo("held/2");
        assertThat(again.next()).isEqualTo(new NsqSocket.Message(retried.timeNanos(), 3, retried.id(), retried.body()));
        assertThat(again.finish(1)).containsExactly("unread/1");
        again.drain();
    }

    @Test
    void anAttemptThatAStopCutsShortCounts() throws Exception {
        publish("a");
        for (int attempt = 1; attempt <= 3; attempt++) {
            assertThat(subscribe("c", 1).next().mark()).isEqualTo("a/" + attempt);
            broker.restart();
        }
    }

    @Test
    void delaysAreKept() throws Exception {
        publish("requeued");
        var consumer = subscribe("c", 1);
        consumer.send("REQ " + consumer.next().id() + " 60000").drain();
        connect().send("DPUB t 120000", "deferred").ok();

        restart();
        var again = subscribe("c", 5);
        broker.advance(ofSeconds(59));
        publish("now");

        assertThat(again.finish(1)).containsExactly("now/1");
        awaitStat("c", "deferred_count", 2);
        broker.advance(ofSeconds(2));
        assertThat(again.finish(1)).containsExactly("requeued/2");
        awaitStat("c", "deferred_count", 1);
        broker.advance(ofSeconds(60));
        assertThat(again.finish(1)).containsExactly("deferred/1");
    }

    @Test
    void pausesAreKept() throws Exception {
        subscribe("c", 0);
        publish("in the channel");
        post("/channel/pause?topic=t&channel=c");
        post("/topic/pause?topic=t");
        publish("in the topic");

        restart();
        var consumer = subscribe("c", 5);

        awaitStat("c", "depth", 1);
        post("/channel/unpause?topic=t&channel=c");
        assertThat(consumer.finish(1)).containsExactly("in the channel/1");
        assertThat(topic().path("depth").asInt()).isEqualTo(1);
        post("/topic/unpause?topic=t");
        assertThat(consumer.finish(1)).containsExactly("in the topic/1");
    }

    @Test
    void ephemeralTopicsAndChannelsAreGone() throws Exception {
        subscribe("kept", 0);
        subscribe("c#ephemeral", 0);
        connect()
                .subscribe("other#ephemeral", "c", 0)
                .send("DPUB other#ephemeral 1000", "a")
                .ok();

        broker.restart();

        assertThat(topicNames()).containsExactly("t");
        assertThat(topic().findValuesAsText("channel_name")).containsExactly("kept");
    }

    @Test
    void fullDiskRefusesPublishersAndServesConsumers() throws Exception {
        publish("a");
        subscribe("c", 0);
        broker.set("disk-free-min", 1L << 60);

        restart();

        eventually(() -> assertThat(nsqd("GET /ping", "").status()).isEqualTo(500));
        assertThat(nsqd("GET /ping", "").body()).startsWith("NOK - ");
        assertThat(connect().send("PUB t", "b").fatalError()).isEqualTo("E_PUB_FAILED");
        assertThat(connect().send("DPUB t 1", "b").fatalError()).isEqualTo("E_DPUB_FAILED");
        assertThat(connect().send("MPUB t", batch(List.of(bytes("b")))).fatalError())
                .isEqualTo("E_MPUB_FAILED");
        assertThat(nsqd("POST /pub?topic=t", "b").outcome()).isEqualTo("503 DISK_FULL");
        var consumer = subscribe("c", 5);
        assertThat(consumer.finish(1)).containsExactly("a/1");
        consumer.drain();
        post("/topic/delete?topic=t");
    }
}
