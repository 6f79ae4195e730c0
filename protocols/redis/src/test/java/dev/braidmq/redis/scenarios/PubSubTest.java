package dev.braidmq.redis.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PubSubTest extends WithRedis {
    @Test
    void messageGoesToChannelsAndPatternsInAnyDatabase() throws Exception {
        var subscriber = connect().expect("SUBSCRIBE news", "[subscribe news :1]");
        subscriber.expect("PSUBSCRIBE n*", "[psubscribe n* :2]");
        var publisher = connect().ok("SELECT 3");

        publisher.expect("PUBLISH news a", ":2").expect("PUBLISH other b", ":0");

        assertThat(subscriber.read()).isEqualTo("[message news a]");
        assertThat(subscriber.read()).isEqualTo("[pmessage n* news a]");
        publisher.expect("PUBSUB CHANNELS", "[news]").expect("PUBSUB NUMSUB news x", "[news :1 x :0]");
        subscriber.close();
        eventually(() -> publisher.expect("PUBSUB NUMPAT", ":0").expect("PUBSUB CHANNELS", "[]"));
    }

    @Test
    void subscriberMaySendOtherCommandsOnlyInResp3() throws Exception {
        var old = connect().expect("SUBSCRIBE c", "[subscribe c :1]").expect("PING", "[pong ]");
        assertThat(old.ask("GET k")).startsWith("-ERR Can't execute 'get'");
        old.expect("UNSUBSCRIBE", "[unsubscribe c :0]").expect("UNSUBSCRIBE", "[unsubscribe nil :0]");
        old.expect("GET k", "nil");

        var modern = connect();
        assertThat(modern.ask("HELLO 3")).startsWith("%");
        modern.expect("SUBSCRIBE c", ">[subscribe c :1]").expect("PUBLISH c a", ">[message c a]");
        assertThat(modern.read()).isEqualTo(":1");
    }

    @Test
    void subscriberThatFallsBehindIsClosedAndOthersGoOn() throws Exception {
        var slow = connectSlowReader().expect("SUBSCRIBE c", "[subscribe c :1]");
        var quick = connect().expect("SUBSCRIBE c", "[subscribe c :1]");
        var publisher = connect();
        var message = "x".repeat(MIB);

        for (int i = 0; i < 48; i++) {
            assertThat(publisher.ask("PUBLISH c", message)).isIn(":1", ":2");
            assertThat(quick.read()).hasSizeGreaterThan(MIB);
        }

        publisher.expect("PUBSUB NUMSUB c", "[c :1]");
        assertThat(slow.rest().length()).isLessThan(32 * MIB);
    }

    @Test
    void namesOfChannelsCountTowardsHowFarASubscriberIsBehind() throws Exception {
        for (int i = 0; i < 4; i++) {
            connectSlowReader().expect("PSUBSCRIBE *", "[psubscribe * :1]");
        }
        var publisher = connect();
        var channel = "c".repeat(MIB / 16);

        for (int i = 0; i < 48 * 16; i++) {
            assertThat(publisher.ask("PUBLISH", channel, "x")).startsWith(":");
        }

        assertThat(publisher.ask("PUBLISH", channel, "x")).isEqualTo(":0");
    }
}
