package dev.braidmq.nsq.scenarios;

import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a channel hands out messages and takes them back. */
class DeliveryTest extends WithNsq {
    @Test
    void disconnectReturnsMessagesWithoutWaitingForTheirTimeout() throws Exception {
        publish("a", "b");
        var leaving = subscribe("c", 2);
        leaving.next();
        leaving.next();
        var staying = subscribe("c", 2);

        leaving.close();

        assertThat(staying.finish(2)).containsExactly("a/2", "b/2");
    }

    @Test
    void channelsSeeOneIdAndTimeButCountTheirOwnAttempts() throws Exception {
        var one = subscribe("one", 1);
        var two = subscribe("two", 0);
        publish("a");
        var first = one.next();

        assertThat(one.send("REQ " + first.id() + " 0").next().mark()).isEqualTo("a/2");
        assertThat(two.send("RDY 1").next()).isEqualTo(first);
    }

    @Test
    void touchHoldsAMessageForFifteenMinutesAtMost() throws Exception {
        publish("a");
        var consumer =
                connect().send("IDENTIFY", "{\"msg_timeout\":600000}").ok().subscribe("t", "c", 1);
        var id = consumer.next().id();

        broker.advance(ofMinutes(9));
        consumer.send("TOUCH " + id).send("PUB other", "round trip").ok();
        broker.advance(ofMinutes(5));
        consumer.send("TOUCH " + id).send("PUB other", "round trip").ok();
        broker.advance(ofMinutes(1));

        assertThat(consumer.next().mark()).isEqualTo("a/2");
        awaitStat("c", "timeout_count", 1);
    }

    @Test
    void sampleRateDeliversItsShareAndFinishesTheRest() throws Exception {
        publish(numbers(0, 2000).toArray(String[]::new));

        connect().send("IDENTIFY", "{\"sample_rate\":25}").ok().subscribe("t", "c", 2500);

        awaitStat("c", "depth", 0);
        // The bounds are more than seven standard deviations from 500.
        assertThat(channel("c").path("in_flight_count").asInt()).isBetween(350, 650);
    }

    @Test
    void emptyingAChannelDropsWhatIsReadyHeldAndRequeuedForLater() throws Exception {
        publish("deferred", "held", "ready");
        var consumer = subscribe("c", 1);
        consumer.send("REQ " + consumer.next().id() + " 1000").next();

        post("/channel/empty?topic=t&channel=c");
        connect().send("DPUB t 2000", "after").ok();
        broker.advance(ofSeconds(3));

        assertThat(consumer.finish(1)).containsExactly("after/1");
        consumer.drain();
        assertThat(channel("c").path("deferred_count").asInt()).isZero();
    }

    @Test
    void emptyingATopicDropsOnlyWhatNoChannelHas() throws Exception {
        var consumer = subscribe("c", 0);
        publish("handed");
        post("/topic/pause?topic=t");
        publish("waiting");

        post("/topic/empty?topic=t");
        post("/topic/unpause?topic=t");
        publish("after");

        assertThat(consumer.send("RDY 5").finish(2)).containsExactly("handed/1", "after/1");
    }

    @Test
    void ephemeralTopicLeavesWithItsLastChannel() throws Exception {
        var first = connect().subscribe("t#ephemeral", "one#ephemeral", 1);
        var last = connect().subscribe("t#ephemeral", "two#ephemeral", 1);

        first.close();
        eventually(() ->
                assertThat(lookupd("GET /channels?topic=t%23ephemeral").body()).doesNotContain("one"));
        connect().send("PUB t#ephemeral", "a").ok();
        assertThat(last.next().mark()).isEqualTo("a/1");
        last.close();

        eventually(() -> assertThat(topicNames()).isEmpty());
    }

    @Test
    void deletingATopicDisconnectsItsConsumersAndForgetsItsMessages() throws Exception {
        publish("held", "ready");
        connect().send("DPUB t 1000", "deferred").ok();
        var consumer = subscribe("c", 1);
        consumer.next();

        post("/topic/delete?topic=t");
        consumer.awaitClose();
        connect().send("DPUB t 2000", "new").ok();
        broker.advance(ofSeconds(3));

        assertThat(subscribe("c", 5).finish(1)).containsExactly("new/1");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void timeoutsAndNewDelaysKeepTheirLengthWhenTheClockIsSet(int hours) throws Exception {
        publish("held");
        var consumer = subscribe("c", 5);
        consumer.next();

        broker.clock().step(Duration.ofHours(hours));
        connect().send("DPUB t 30000", "deferred").ok();
        broker.advance(Duration.ofSeconds(29));
        publish("now");
        assertThat(consumer.finish(1)).containsExactly("now/1");

        broker.advance(Duration.ofSeconds(2));
        assertThat(consumer.finish(1)).containsExactly("deferred/1");
        consumer.send("PUB other", "round trip").ok();
        broker.advance(Duration.ofSeconds(30));
        assertThat(consumer.finish(1)).containsExactly("held/2");
    }
}
