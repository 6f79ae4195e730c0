package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The x-delayed-message exchange. A test shows that a message is not early by waiting for one due just before it. */
class DelayedMessageTest extends WithAmqp {
    /** How late a delayed message may be. */
    private static final Duration LEEWAY = ofMillis(50);

    @BeforeEach
    void declare() throws Exception {
        channel.exchangeDeclare("later", "x-delayed-message", true, false, Map.of("x-delayed-type", "topic"));
        client.boundQueue("q", "later", "job.*");
    }

    @Test
    void messageArrivesWithinTheLeewayAndNotAMillisecondEarly() throws Exception {
        delay("due", ofMillis(5005));
        delay("just before", ofMillis(5004).minus(LEEWAY));
        assertThat(client.count("q")).isZero();

        broker.advance(ofMillis(5004));
        assertThat(client.drain("q", 1)).containsExactly("just before");

        broker.advance(LEEWAY.plusMillis(1));
        assertThat(client.drain("q", 1)).containsExactly("due");
    }

    @Test
    void messagesArriveByDueTimeAndThenInPublishOrder() throws Exception {
        delay("last", ofDays(3));
        delay("third", ofMinutes(1));
        delay("fourth", ofMinutes(1));
        delay("second", LEEWAY.plusMillis(10));
        delay("first", ofMillis(10));

        broker.advance(ofDays(4));

        assertThat(client.drain("q", 5)).containsExactly("first", "second", "third", "fourth", "last");
    }

    @Test
    void shortDelayOvertakesALongOneThatIsNearlyDue() throws Exception {
        delay("long", ofHours(1));
        delay("marker", ofHours(1).minusMillis(200).minus(LEEWAY));
        broker.advance(ofHours(1).minusMillis(200));
        assertThat(client.drain("q", 1)).containsExactly("marker");

        delay("short", ofMillis(50));
        broker.advance(ofSeconds(1).plus(LEEWAY));

        assertThat(client.drain("q", 2)).containsExactly("short", "long");
    }

    @Test
    void messageWithoutAPositiveDelayIsRoutedAtOnce() throws Exception {
        client.publish("later", "job.a", "none");
        delay("zero", Duration.ZERO);
        delay("negative", ofSeconds(-5));

        assertThat(client.drain("q")).containsExactly("none", "zero", "negative");
    }

    @Test
    void delayedMessageKeepsItsAddressAndHeaders() throws Exception {
        client.publish("later", "job.a", withHeaders(Map.of("x-delay", 1000, "own", true)), "m");

        broker.advance(ofSeconds(1).plus(LEEWAY));

        var got = client.get("q");
        assertThat(got.getEnvelope().getExchange()).isEqualTo("later");
        assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("job.a");
        assertThat(got.getProperties().getHeaders()).isEqualTo(Map.of("x-delay", -1000L, "own", true));
    }

    @Test
    void onlyTheCopyThatWaitedHasItsDelayNegatedAndIsNotDelayedAgain() throws Exception {
        client.boundQueue("due", "later", "again");
        client.boundQueue("at-once", "amq.fanout", "");
        channel.exchangeBind("later", "amq.fanout", "");
        client.publish("amq.fanout", "again", withHeaders(Map.of("x-delay", "1000")), "m");
        assertThat(client.get("at-once").getProperties().getHeaders().get("x-delay"))
                .hasToString("1000");
        assertThat(client.count("due")).isZero();
        broker.advance(ofSeconds(1).plus(LEEWAY));

        client.publish("later", "again", client.get("due").getProperties(), "republished");

        assertThat(client.drain("due")).containsExactly("republished");
    }

    @Test
    void delayedMessageCountsAsRoutedAndFollowsTheBindingsOfItsDueTime() throws Exception {
        client.publish("later", "unbound", withHeaders(Map.of("x-delay", 1000)), "m");
        assertThat(client.returns()).isEmpty();

        client.boundQueue("new", "later", "unbound");
        broker.advance(ofSeconds(1).plus(LEEWAY));

        assertThat(client.drain("new", 1)).containsExactly("m");
        assertThat(client.count("q")).isZero();
    }

    @Test
    void timeToLiveStartsWhenTheDelayEnds() throws Exception {
        client.queue("short-lived", Map.of("x-message-ttl", 1000));
        channel.queueBind("short-lived", "later", "job.*");
        delay("m", ofMinutes(1));

        broker.advance(ofMinutes(1).plus(LEEWAY));

        assertThat(client.drain("short-lived", 1)).containsExactly("m");
    }

    @Test
    void restartFiresWhatCameDueMeanwhileAndNothingTwice() throws Exception {
        delay("before", ofMinutes(1));
        delay("during", ofMinutes(2));
        delay("after", ofMinutes(3));
        broker.advance(ofMinutes(1).plus(LEEWAY));
        assertThat(client.drain("q", 1)).containsExactly("before");

        broker.stop();
        broker.advance(ofMinutes(1).plus(LEEWAY));
        connect();
        assertThat(client.drain("q", 1)).containsExactly("during");

        restart();
        broker.advance(ofMinutes(1).plus(LEEWAY));
        assertThat(client.drain("q", 1)).containsExactly("after");
    }

    @Test
    void delaysOfMonthsSurviveARestartAndNoneIsEarly() throws Exception {
        int count = 100_000;
        var beyond32Bits = ofDays(60);
        channel.confirmSelect();
        for (int i = 0; i < count; i++) {
            long delayMillis = beyond32Bits.plusHours(i / 1000).toMillis();
            channel.basicPublish("later", "job.a", withHeaders(Map.of("x-delay", delayMillis)), bytes("" + i));
        }
        delay("marker", beyond32Bits.minusMillis(1).minus(LEEWAY));

        restart();

        broker.advance(beyond32Bits.minusMillis(1));
        assertThat(client.drain("q", 1)).containsExactly("marker");
        broker.advance(ofMinutes(59));
        assertThat(client.drain("q", 1000)).isEqualTo(numbers(0, 1000));
        broker.advance(ofDays(5));
        assertThat(client.consumeWithoutAcks("q").take(count - 1000)).isEqualTo(numbers(1000, count));
    }

    @Test
    void exchangeNeedsAKnownUnderlyingType() throws Exception {
        for (var arguments : List.<Map<String, Object>>of(Map.of(), Map.of("x-delayed-type", "bogus"))) {
            assertThat(client.attempt(
                            other -> other.channel().exchangeDeclare("x", "x-delayed-message", true, false, arguments)))
                    .startsWith("channel 406 PRECONDITION_FAILED");
        }
    }

    private void delay(String body, Duration delay) throws Exception {
        client.publish("later", "job.a", withHeaders(Map.of("x-delay", delay.toMillis())), body);
    }
}
