package dev.braidmq.amqp10;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Links on which the client receives: credit, windows, outcomes and the ends of links. */
class ReceivingTest extends WithAmqp10 {
    @ParameterizedTest
    @ValueSource(strings = {"quorum", "stream"})
    void creditBoundsDeliveriesAndADrainUsesItUp(String type) throws Exception {
        client.queue("q", Map.of("x-queue-type", type));
        var peer = peer();
        peer.attach(RawPeer.receiver(0, "/queues/q").setSenderSettleMode(SenderSettleMode.SETTLED));
        client.fill("q", "a", "b", "c");

        peer.send(peer.credit(0, 0, 1).setEcho(true));
        assertThat(peer.receive().text()).isEqualTo("a");
        assertThat(stateOf(peer)).isEqualTo("count 1, credit 0, available 2");

        // The client has yet to count the first.
        peer.send(peer.credit(0, 0, 2).setDrain(true));
        assertThat(peer.receive().text()).isEqualTo("b");
        assertThat(stateOf(peer)).isEqualTo("count 2, credit 0, available 1");

        peer.send(peer.credit(0, 2, 10).setDrain(true));
        assertThat(peer.receive().text()).isEqualTo("c");
        assertThat(stateOf(peer)).isEqualTo("count 12, credit 0, available 0");
        client.fill("q", "d");
        peer.sync();
    }

    @Test
    void theWindowCountsFramesAndADrainWaitsForIt() throws Exception {
        client.queue("q");
        byte[] large = noise(300_000);
        client.publish("", "q", null, large);
        client.fill("q", "behind");
        var peer = socket();
        peer.logIn("ANONYMOUS", "");
        peer.open(new Open().setMaxFrameSize(512));
        peer.begin(0).attach(RawPeer.receiver(0, "/queues/q"));

        peer.send(peer.credit(0, 0, 5).setDrain(true));
        peer.sync();
        assertThat(client.count("q")).isEqualTo(2);
        peer.send(peer.window(1));
        assertThat(peer.expect(Transfer.class).getMore()).isTrue();
        var whole = new ByteArrayOutputStream();
        whole.writeBytes(peer.payload());
        peer.sync();

        peer.send(peer.window(10_000));
        for (boolean more = true; more; whole.writeBytes(peer.payload())) {
            more = peer.expect(Transfer.class).getMore();
            assertThat(peer.payload().length).isLessThan(512);
        }
        assertThat(Arrays.copyOfRange(whole.toByteArray(), whole.size() - large.length, whole.size()))
                .isEqualTo(large);
        assertThat(peer.receive().deliveryId()).isOne();
        assertThat(stateOf(peer)).isEqualTo("count 5, credit 0, available 0");
    }

    @Test
    void aLinkThatEndsInTheMiddleOfAMessageLetsTheNextGoOn() throws Exception {
        client.queue("large");
        client.queue("small");
        client.publish("", "large", null, noise(MIB));
        client.fill("small", "m");
        var peer = peer();
        peer.send(peer.window(1));
        peer.attachReceiver(0, "/queues/large", 1);
        assertThat(peer.expect(Transfer.class).getMore()).isTrue();
        peer.send(peer.window(0));
        peer.attachReceiver(1, "/queues/small", 1);

        peer.send(new Detach().setHandle(0).setClosed(true));
        peer.expect(Detach.class);
        peer.send(peer.window(100));

        assertThat(peer.receive().deliveryId()).isOne();
        assertThat(client.count("large")).isOne();
    }

    @Test
    void messagesStayReadyWhileTheClientDoesNotReadAndFlowWhenItDoes() throws Exception {
        client.queue("q");
        var peer = peer();
        peer.attachReceiver(0, "/queues/q", 1000);
        byte[] body = noise(MIB);
        for (int i = 0; i < 30; i++) {
            client.publish("", "q", null, body);
        }
        assertThat(client.count("q")).isPositive();

        for (int i = 0; i < 30; i++) {
            assertThat(Arrays.equals(peer.receive().body(), body)).isTrue();
        }
    }

    @Test
    void eachOutcomeHasItsEffect() throws Exception {
        client.queue("dead");
        client.queue(
                "q",
                Map.of("x-queue-type", "quorum", "x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead"));
        client.fill("q", "a", "b", "rejected", "undeliverable", "released", "failed");
        var peer = peer();
        peer.attachReceiver(0, "/queues/q", 6);
        for (int i = 0; i < 6; i++) {
            assertThat(peer.receive().deliveryId()).isEqualTo(i);
        }

        // A range may wrap around, and name deliveries that never were.
        peer.settle(0xF000_0000L, 1, Accepted.getInstance());
        peer.settle(1, 2, new Rejected());
        peer.settle(3, 3, new Modified(true, true));
        peer.settle(5, 5, new Modified(true, false, Map.of(Symbol.valueOf("x-opt-reason"), "busy")));
        peer.send(new Disposition().setRole(Role.RECEIVER).setFirst(4).setState(Released.getInstance()));
        assertThat(peer.expect(Disposition.class).getSettled()).isTrue();

        peer.send(peer.credit(0, 6, 10));
        var released = peer.receive();
        var failed = peer.receive();
        assertThat(List.of(released.text(), failed.text())).containsExactly("released", "failed");
        assertThat(released.section(Header.class).getDeliveryCount()).isZero();
        assertThat(failed.section(Header.class).getDeliveryCount()).isOne();
        assertThat(failed.section(MessageAnnotations.class).getValue())
                .containsEntry(Symbol.valueOf("x-opt-reason"), "busy");
        assertThat(client.drain("dead", 2)).containsExactly("rejected", "undeliverable");
    }

    @Test
    void aLinkThatEndsGivesBackOnlyWhatItHolds() throws Exception {
        var peer = peer();
        var queues = List.of("detached", "deleted", "kept");
        for (int handle = 0; handle < queues.size(); handle++) {
            client.queue(queues.get(handle));
            client.fill(queues.get(handle), "m");
            peer.attachReceiver(handle, "/queues/" + queues.get(handle), 1);
            peer.receive();
        }

        peer.send(new Detach().setHandle(0).setClosed(true));
        assertThat(peer.expect(Detach.class).getClosed()).isTrue();
        channel.queueDelete("deleted");
        assertThat(peer.error()).startsWith("link amqp:resource-deleted");
        assertThat(List.of(client.count("detached"), client.count("kept"))).containsExactly(1L, 0L);

        peer.close();
        client.awaitCount("kept", 1);
    }

    @Test
    void aDeliveryThatIsHeldTooLongEndsItsLink() throws Exception {
        client.queue("q", Map.of("x-queue-type", "quorum", "x-consumer-timeout", 60_000));
        client.fill("q", "a", "b");
        var peer = peer();
        peer.attachReceiver(0, "/queues/q", 2);
        peer.receive();
        peer.receive();

        broker.advance(Duration.ofMinutes(2));

        assertThat(peer.error()).startsWith("link amqp:precondition-failed").contains("60000 ms");
        client.awaitCount("q", 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {990, 2000})
    void aMessageThatIsTooLargeForASettledLinkStaysInItsQueue(int bodyBytes) throws Exception {
        client.queue("q");
        client.fill("q", "x".repeat(bodyBytes));
        var peer = peer();
        peer.attach(
                RawPeer.receiver(0, "/queues/q").setMaxMessageSize(1000).setSenderSettleMode(SenderSettleMode.SETTLED));

        peer.send(peer.credit(0, 0, 1));

        assertThat(peer.error()).startsWith("session amqp:link:message-size-exceeded");
        assertThat(client.count("q")).isOne();
    }

    @Test
    void aBrowserOrASelectorIsRefusedRatherThanGivenMessagesForGood() throws Exception {
        client.queue("q");
        client.queue("stream", Map.of("x-queue-type", "stream"));
        client.fill("q", "m");
        var peer = peer();
        var copy = new Source().setAddress("/queues/q").setDistributionMode(Symbol.valueOf("copy"));
        peer.send(RawPeer.receiver(0, null).setSource(copy));
        assertThat(peer.error()).startsWith("link amqp:not-implemented distribution-mode copy");
        for (Object descriptor :
                List.of(Symbol.valueOf("apache.org:selector-filter:string"), UnsignedLong.valueOf(0x468C_0000_0004L))) {
            Map<Symbol, Object> filter = Map.of(Symbol.valueOf("s"), new UnknownDescribedType(descriptor, "a = 1"));
            peer.send(RawPeer.receiver(0, null)
                    .setSource(new Source().setAddress("/queues/q").setFilter(filter)));
            assertThat(peer.error()).startsWith("link amqp:not-implemented JMS selectors");
        }

        // A stream keeps what is read, and a topic's subscriber has a queue of its own.
        var sources = List.of(
                copy.copy().setAddress("/queues/stream"),
                copy.copy().setAddress("/topic/news"),
                copy.copy().setExpiryPolicy(TerminusExpiryPolicy.NEVER));
        for (int handle = 0; handle < sources.size(); handle++) {
            assertThat(peer.attach(RawPeer.receiver(handle, null).setSource(sources.get(handle)))
                            .hasSource())
                    .isTrue();
        }
    }

    @Test
    void priorityChoosesTheSingleActiveConsumerAndAnotherDrainsAtOnce() throws Exception {
        client.queue("q", Map.of("x-queue-type", "quorum", "x-single-active-consumer", true));
        var low = peer();
        var high = peer();
        low.attach(RawPeer.receiver(0, "/queues/q"));
        high.attach(RawPeer.receiver(0, "/queues/q").setProperties(Map.of(Symbol.valueOf("rabbitmq:priority"), 5)));
        client.fill("q", "a");

        low.send(low.credit(0, 0, 3).setDrain(true));
        assertThat(stateOf(low)).isEqualTo("count 3, credit 0, available 0");
        high.send(high.credit(0, 0, 1));
        assertThat(high.receive().text()).isEqualTo("a");
    }

    @Test
    void queuesThatAreMadeForALinkGoWithIt() throws Exception {
        var peer = peer();
        var dynamic = new Source().setDynamic(true).setCapabilities(Symbol.valueOf("temporary-queue"));
        String address = peer.attach(RawPeer.receiver(0, null).setSource(dynamic))
                .getSource()
                .getAddress();
        peer.send(peer.credit(0, 0, 1));
        peer.attachReceiver(1, "/topic/news.*", 1);
        var other = peer();
        other.attachSender(0, address);

        other.publish(0, RawPeer.message(bytes("direct")));
        assertThat(peer.receive().text()).isEqualTo("direct");
        client.publish("amq.topic", "news.today", "by topic");
        assertThat(peer.receive().text()).isEqualTo("by topic");

        peer.send(new End());
        peer.expect(End.class);
        assertThat(other.error()).startsWith("link amqp:resource-deleted");
        assertThat(client.routes("amq.topic", "news.today")).isFalse();
    }

    @Test
    void directRepliesCrossBetweenTheVersions() throws Exception {
        client.queue("requests");
        var peer = peer();
        var volatileQueue = new Source()
                .setDynamic(true)
                .setExpiryPolicy(TerminusExpiryPolicy.LINK_DETACH)
                .setCapabilities(Symbol.valueOf("rabbitmq:volatile-queue"));
        String address = peer.attach(RawPeer.receiver(0, null)
                        .setSource(volatileQueue)
                        .setSenderSettleMode(SenderSettleMode.SETTLED))
                .getSource()
                .getAddress();
        peer.send(peer.credit(0, 0, 1));
        peer.attachSender(1, null);

        peer.publish(
                1,
                RawPeer.encode(new Properties().setTo("/queues/requests").setReplyTo(address), new Data(bytes("ask"))));
        String replyTo = client.get("requests").getProperties().getReplyTo();
        client.publish("", replyTo, "answer");
        assertThat(peer.receive().text()).isEqualTo("answer");
        assertThat(client.offer("", replyTo, null, bytes("without credit"))).isFalse();

        var replies = client.consumeWithoutAcks("amq.rabbitmq.reply-to");
        client.publish(
                "",
                "requests",
                new AMQP.BasicProperties.Builder()
                        .replyTo("amq.rabbitmq.reply-to")
                        .build(),
                "ask");
        peer.attachReceiver(2, "/queues/requests", 1);
        var request = peer.receive();
        assertThat(request.deliveryId()).isOne();
        peer.attachSender(3, request.section(Properties.class).getReplyTo());
        peer.publish(3, RawPeer.message(bytes("answer")));
        assertThat(replies.take(1)).containsExactly("answer");
    }

    private static String stateOf(RawPeer peer) throws IOException {
        Flow flow = peer.expect(Flow.class);
        return "count " + flow.getDeliveryCount() + ", credit " + flow.getLinkCredit() + ", available "
                + flow.getAvailable();
    }
}
