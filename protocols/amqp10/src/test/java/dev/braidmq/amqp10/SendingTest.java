package dev.braidmq.amqp10;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Links on which the client sends: addresses, outcomes, messages in parts, and back-pressure. */
class SendingTest extends WithAmqp10 {
    private static final byte[] MESSAGE = RawPeer.message(bytes("m"));

    @BeforeEach
    void declare() throws Exception {
        client.boundQueue("q", "amq.topic", "a/b");
    }

    @Test
    void addressesOfBothVersionsReachTheirQueue() throws Exception {
        var peer = peer();
        var addresses = List.of(
                "/queues/q",
                "/exchanges/amq.topic/a%2Fb",
                "q",
                "/queue/q",
                "/amq/queue/q",
                "/topic/a%2Fb",
                "/exchange/amq.topic/a%2Fb");
        for (int handle = 0; handle < addresses.size(); handle++) {
            peer.attachSender(handle, addresses.get(handle));
            assertThat(peer.publish(handle, MESSAGE)).isInstanceOf(Accepted.class);
        }
        peer.attachSender(20, "/exchange/amq.topic");
        assertThat(peer.publish(20, with(new Properties().setSubject("a/b")))).isInstanceOf(Accepted.class);
        assertThat(peer.publish(20, MESSAGE)).isInstanceOf(Released.class);
        peer.attachSender(21, "made");
        peer.publish(21, MESSAGE);
        peer.close();

        restart();

        assertThat(client.count("q")).isEqualTo(addresses.size() + 1);
        assertThat(client.drain("made")).containsExactly("m");
    }

    @Test
    void aRefusedLinkLeavesItsSessionAlone() throws Exception {
        channel.exchangeDeclare("inner", "fanout", false, false, true, null);
        var peer = peer();
        Map<String, String> errors = Map.of(
                "/queues/none",
                "not-found",
                "/exchanges/none",
                "not-found",
                "/exchanges/inner",
                "unauthorized-access",
                "/exchanges/amq.default/q",
                "invalid-field",
                "/queues/%zz",
                "invalid-field",
                "/elsewhere/q",
                "invalid-field",
                "x".repeat(256),
                "invalid-field");
        for (var each : errors.entrySet()) {
            assertThat(peer.attach(RawPeer.sender(0, each.getKey())).hasTarget())
                    .isFalse();
            assertThat(peer.error()).startsWith("link amqp:" + each.getValue());
            // What crosses the broker's detach is no error.
            peer.transfer(peer.delivery(0), MESSAGE);
            peer.send(new Detach().setHandle(0).setClosed(true));
        }
        peer.send(RawPeer.sender(0, null).setTarget(new Coordinator()));
        assertThat(peer.error()).isEqualTo("link amqp:not-implemented Transactions not supported");
    }

    @Test
    void anAnonymousSenderOutlivesABadAddressUnlessItHasSettled() throws Exception {
        client.queue("full", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
        var peer = peer();
        peer.attachSender(0, null);

        assertThat(rejection(peer.publish(0, MESSAGE))).isEqualTo("amqp:precondition-failed");
        assertThat(rejection(peer.publish(0, to("/exchanges/none")))).isEqualTo("amqp:not-found");
        assertThat(peer.publish(0, to("/queues/full"))).isInstanceOf(Rejected.class);
        assertThat(peer.publish(0, to("/queues/none"))).isInstanceOf(Released.class);
        assertThat(peer.publish(0, to("/queues/q"))).isInstanceOf(Accepted.class);

        peer.transfer(peer.delivery(0).setSettled(true), to("/exchanges/none"));
        assertThat(peer.expect(Detach.class).getError().getInfo()).containsKey(Symbol.valueOf("delivery-tag"));
    }

    @Test
    void deletingItsQueueOrExchangeEndsALink() throws Exception {
        channel.exchangeDeclare("x", "fanout");
        var peer = peer();
        peer.attachSender(0, "/queues/q");
        peer.attachSender(1, "/exchanges/x");

        channel.queueDelete("q");
        assertThat(peer.error()).isEqualTo("link amqp:resource-deleted queue 'q' in vhost '/' was deleted");
        channel.exchangeDelete("x");
        assertThat(peer.publish(1, MESSAGE)).isInstanceOf(Released.class);
        assertThat(peer.error()).startsWith("link amqp:not-found");
    }

    @Test
    void partsOfSeveralMessagesInterleaveAndAnAbortedOneIsDropped() throws Exception {
        var peer = peer();
        peer.attachSender(0, "/queues/q");
        peer.attachSender(1, "/queues/q");
        byte[] slow = RawPeer.message(bytes("slow"));

        peer.transfer(peer.delivery(0).setMore(true), Arrays.copyOf(slow, 5));
        peer.transfer(peer.delivery(1).setMore(true), MESSAGE);
        peer.transfer(new Transfer().setHandle(1).setAborted(true), new byte[0]);
        assertThat(peer.publish(1, RawPeer.message(bytes("quick")))).isInstanceOf(Accepted.class);
        peer.transfer(new Transfer().setHandle(0), Arrays.copyOfRange(slow, 5, slow.length));

        assertThat(peer.expect(Disposition.class).getFirst()).isZero();
        assertThat(client.drain("q")).containsExactly("quick", "slow");
    }

    @Test
    void aMessageThatIsTooLargeEndsItsSession() throws Exception {
        broker.set("max-message-size", 1000);
        restart();
        var peer = peer();
        peer.attachSender(0, "/queues/q");

        peer.transfer(peer.delivery(0).setMore(true), RawPeer.message(new byte[1001]));

        assertThat(peer.error())
                .startsWith("session amqp:link:message-size-exceeded")
                .contains("1000 bytes");
    }

    @Test
    void unfinishedMessagesOfAConnectionAreBounded() throws Exception {
        var peer = peer();
        byte[] start = Arrays.copyOf(RawPeer.message(new byte[200_000]), 120_000);
        int links = 50;
        for (int handle = 0; handle < links; handle++) {
            peer.attachSender(handle, "/queues/q");
        }

        for (int handle = 0; handle < links; handle++) {
            peer.transfer(peer.delivery(handle).setMore(true), start);
        }

        assertThat(peer.error()).startsWith("link amqp:resource-limit-exceeded unfinished messages");
    }

    @Test
    void aFullDiskWithholdsCreditWhileTheConnectionsConsumersGoOn() throws Exception {
        client.queue("backlog");
        client.fill("backlog", "a", "b");
        var peer = peer();
        peer.attachSender(0, "/queues/q");
        broker.leaveFree(200L * MIB);

        peer.transfer(peer.delivery(0), RawPeer.message(bytes("held")));
        peer.attach(RawPeer.sender(1, "/queues/q"));
        peer.attachReceiver(2, "/queues/backlog", 2);
        assertThat(List.of(peer.receive().text(), peer.receive().text())).containsExactly("a", "b");
        peer.settle(0, 1, Accepted.getInstance());
        peer.send(new Detach().setHandle(2));
        peer.expect(Detach.class);
        peer.sync();
        assertThat(List.of(client.count("q"), client.count("backlog"))).containsOnly(0L);

        broker.leaveFree(100_000L * MIB);

        assertThat(List.of(peer.next(), peer.next()))
                .hasAtLeastOneElementOfType(Flow.class)
                .hasAtLeastOneElementOfType(Disposition.class);
        assertThat(client.drain("q")).containsExactly("held");
    }

    @Test
    void onAFullDiskACloseWaitsOnlyForMessagesThatTheirSenderHasSettled() throws Exception {
        var settling = peer();
        var unsettled = peer();
        settling.attachSender(0, "/queues/q");
        unsettled.attachSender(0, "/queues/q");
        broker.leaveFree(200L * MIB);

        settling.transfer(settling.delivery(0).setSettled(true), RawPeer.message(bytes("settled")));
        settling.send(new Close());
        unsettled.transfer(unsettled.delivery(0), MESSAGE);
        unsettled.send(new Close());
        unsettled.expect(Close.class);
        broker.leaveFree(100_000L * MIB);

        settling.expect(Close.class);
        assertThat(client.drain("q")).containsExactly("settled");
    }

    private static String rejection(DeliveryState state) {
        return ((Rejected) state).getError().getCondition().toString();
    }

    private static byte[] to(String address) {
        return with(new Properties().setTo(address));
    }

    private static byte[] with(Properties properties) {
        return RawPeer.encode(properties, new Data(bytes("m")));
    }
}
