package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which queues a message reaches, for the standard exchange types. */
class ExchangeTest extends WithAmqp {
    @Test
    void directExchangeMatchesTheWholeKey() throws Exception {
        channel.exchangeDeclare("x", "direct");
        client.boundQueue("red", "x", "red");
        client.boundQueue("both", "x", "red");
        channel.queueBind("both", "x", "blue");

        for (var key : List.of("red", "blue", "red.dark")) {
            client.publish("x", key, key);
        }

        assertThat(client.drain("red")).containsExactly("red");
        assertThat(client.drain("both")).containsExactly("red", "blue");
    }

    @Test
    void fanoutExchangeGivesEveryQueueItsOwnCopy() throws Exception {
        client.boundQueue("a", "amq.fanout", "one");
        client.boundQueue("b", "amq.fanout", "two");

        client.publish("amq.fanout", "other", "m");

        assertThat(client.drain("a")).containsExactly("m");
        assertThat(client.drain("b")).containsExactly("m");
    }

    @Test
    void overlappingTopicBindingsDeliverOnce() throws Exception {
        client.boundQueue("q", "amq.topic", "eu.*.paid");
        channel.queueBind("q", "amq.topic", "eu.#");
        channel.queueBind("q", "amq.topic", "#.paid");

        for (var key : List.of("eu.de.paid", "eu", "us.paid", "us.ca.sent")) {
            client.publish("amq.topic", key, key);
        }

        assertThat(client.drain("q")).containsExactly("eu.de.paid", "eu", "us.paid");
    }

    @Test
    void unbindingATopicPatternLeavesThoseThatShareItsWords() throws Exception {
        for (var pattern : List.of("a", "a.b", "a.b.c")) {
            client.boundQueue("q", "amq.topic", pattern);
        }
        channel.queueUnbind("q", "amq.topic", "a.b");

        for (var key : List.of("a", "a.b", "a.b.c")) {
            client.publish("amq.topic", key, key);
        }

        assertThat(client.drain("q")).containsExactly("a", "a.b.c");
    }

    @Test
    void headersExchangeMatchesAllOrAny() throws Exception {
        for (var mode : List.of("all", "any")) {
            client.queue(mode);
            channel.queueBind(mode, "amq.headers", "", Map.of("x-match", mode, "format", "pdf", "pages", 2));
        }

        client.publish("amq.headers", "", withHeaders(Map.of("format", "pdf", "pages", 2L)), "both");
        client.publish("amq.headers", "", withHeaders(Map.of("format", "pdf")), "one");
        client.publish("amq.headers", "", withHeaders(Map.of("format", "zip")), "none");

        assertThat(client.drain("all")).containsExactly("both");
        assertThat(client.drain("any")).containsExactly("both", "one");
    }

    @Test
    void exchangeBindingForwardsUntilItIsRemoved() throws Exception {
        channel.exchangeDeclare("inner", "topic");
        channel.exchangeBind("inner", "amq.fanout", "");
        client.boundQueue("q", "inner", "a.*");

        client.publish("amq.fanout", "a.b", "forwarded");
        client.publish("amq.fanout", "b.a", "filtered");
        channel.exchangeUnbind("inner", "amq.fanout", "");
        client.publish("amq.fanout", "a.b", "too late");

        assertThat(client.drain("q")).containsExactly("forwarded");
    }

    @Test
    void redeclaredQueueAndExchangeHaveNoOldBindings() throws Exception {
        for (var name : List.of("a", "b")) {
            channel.exchangeDeclare(name, "fanout");
            client.boundQueue(name, name, "");
        }
        channel.queueDelete("a");
        client.queue("a");
        channel.exchangeDelete("b");
        channel.exchangeDeclare("b", "fanout");

        assertThat(client.routes("a", "")).isFalse();
        assertThat(client.routes("b", "")).isFalse();
    }

    @Test
    void onlyAMandatoryMessageIsReturned() throws Exception {
        channel.basicPublish("amq.direct", "dropped", false, PERSISTENT, bytes("a"));
        client.publish("amq.direct", "returned", "b");

        assertThat(client.returns()).singleElement().satisfies(returned -> {
            assertThat(returned.getReplyCode()).isEqualTo(312);
            assertThat(returned.getRoutingKey()).isEqualTo("returned");
        });
    }

    @Test
    void alternateExchangesChainAndTakeOnlyWhatMatchedNothing() throws Exception {
        channel.exchangeDeclare("first", "direct", true, false, Map.of("alternate-exchange", "second"));
        channel.exchangeDeclare("second", "direct", true, false, Map.of("alternate-exchange", "amq.fanout"));
        client.boundQueue("matched", "first", "k");
        client.boundQueue("rest", "amq.fanout", "");

        client.publish("first", "k", "a");
        client.publish("first", "other", "b");

        assertThat(client.drain("matched")).containsExactly("a");
        assertThat(client.drain("rest")).containsExactly("b");
        assertThat(client.returns()).isEmpty();
    }

    @Test
    void ccAndBccAddRoutesAndBccStaysHiddenAfterARestart() throws Exception {
        for (var name : List.of("to", "cc", "bcc")) {
            client.boundQueue(name, "amq.topic", name + ".*");
        }
        client.publish("amq.topic", "to.x", withHeaders(Map.of("CC", List.of("cc.x"), "BCC", List.of("bcc.x"))), "m");

        restart();

        for (var name : List.of("to", "cc", "bcc")) {
            var copy = client.get(name);
            assertThat(copy.getEnvelope().getRoutingKey()).isEqualTo("to.x");
            assertThat(copy.getProperties().getHeaders()).containsOnlyKeys("CC");
        }
    }
}
