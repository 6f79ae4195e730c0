package dev.braidmq.nsq.scenarios;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** A topic keeps finished messages for an hour, and unfinished ones until they are finished. */
class RetentionTest extends WithNsq {
    @Test
    void finishedMessagesGoAfterAnHour() throws Exception {
        publish("older");
        broker.advance(ofMinutes(1));
        publish("new");
        var consumer = subscribe("c", 5);
        consumer.finish(2);
        consumer.drain();

        broker.advance(ofMinutes(59));
        awaitKeptBytes("new".length());
        broker.advance(ofMinutes(1));
        awaitKeptBytes(0);
    }

    @Test
    void messageStaysUntilEveryChannelHasFinishedIt() throws Exception {
        var quick = subscribe("quick", 5);
        var slow = subscribe("slow", 5);
        publish("stuck", "done");
        quick.finish(2);
        quick.drain();
        slow.next();
        slow.finish(1);
        slow.drain();

        broker.advance(ofDays(30));

        awaitKeptBytes("stuck".length());
        var returning = subscribe("slow", 5);
        assertThat(returning.finish(1)).containsExactly("stuck/2");
        returning.drain();
        broker.advance(ofMinutes(1));
        awaitKeptBytes(0);
    }

    @Test
    void backlogWaitsForTheFirstChannelHoweverLong() throws Exception {
        publish("old");

        broker.advance(ofDays(30));
        restart();

        assertThat(subscribe("first", 5).finish(1)).containsExactly("old/1");
        subscribe("second", 5).drain();
    }

    @Test
    void messageRequeuedForLaterOutlivesItsPlaceInTheTopic() throws Exception {
        publish("a");
        broker.advance(ofMinutes(30));
        var consumer = subscribe("c", 1);
        consumer.send("REQ " + consumer.next().id() + " 3600000").drain();

        broker.advance(ofMinutes(31));
        awaitKeptBytes(0);
        restart();
        broker.advance(ofMinutes(30));

        assertThat(subscribe("c", 1).finish(1)).containsExactly("a/2");
    }

    @Test
    void ageSetByAPolicyRemovesUnfinishedMessagesAndCountsThem() throws Exception {
        var consumer = subscribe("c", 1);
        publish("held", "ready");
        var held = consumer.next();
        broker.http().policy("^t$", Map.of("max-age", "10s"));

        broker.advance(ofSeconds(11));
        awaitStat("c", "lost_count", 2);
        consumer.send("REQ " + held.id() + " 0");
        publish("new");

        assertThat(consumer.finish(1)).containsExactly("new/1");
        awaitStat("c", "depth", 0);
    }

    private void awaitKeptBytes(int expected) {
        eventually(() -> assertThat(topic().path("message_bytes").asInt(-1)).isEqualTo(expected));
    }
}
