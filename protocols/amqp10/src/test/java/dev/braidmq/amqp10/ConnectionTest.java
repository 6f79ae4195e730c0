package dev.braidmq.amqp10;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslChallenge;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.security.SaslMechanisms;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.apache.qpid.protonj2.types.security.SaslResponse;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Open;
import org.junit.jupiter.api.Test;

/** Choosing the protocol, logging in, opening, keeping time, and input that ends a connection. */
class ConnectionTest extends WithAmqp10 {
    @Test
    void theHeaderChoosesTheProtocolHoweverItIsCut() throws Exception {
        var peer = socket();
        for (byte each : RawPeer.SASL_HEADER) {
            peer.write(new byte[] {each});
            client.sync();
        }
        assertThat(peer.readHeader()).isEqualTo(RawPeer.SASL_HEADER);
        assertThat(peer.expect(SaslMechanisms.class).getSaslServerMechanisms())
                .extracting(Symbol::toString)
                .containsExactly("PLAIN", "ANONYMOUS");

        var withoutSasl = socket();
        withoutSasl.write(RawPeer.AMQP_HEADER);
        assertThat(withoutSasl.readHeader()).isEqualTo(RawPeer.SASL_HEADER);
        withoutSasl.expectEndOfInput();

        var neither = socket();
        neither.write(bytes("AMQP\3\2\0\0"));
        assertThat(neither.readHeader()).isEqualTo(bytes("AMQP\0\0\11\1"));

        var silent = socket();
        silent.write(bytes("AMQP"));
        silent.hangUp();
        silent.expectEndOfInput();
    }

    @Test
    void logsInOnlyWithTheRightCredentials() throws Exception {
        assertThat(socket().logIn("ANONYMOUS", "")).isEqualTo(SaslCode.OK);
        assertThat(socket().logIn("EXTERNAL", "")).isEqualTo(SaslCode.AUTH);
        var wrong = socket();
        assertThat(wrong.logIn("PLAIN", "\0guest\0wrong")).isEqualTo(SaslCode.AUTH);
        wrong.expectEndOfInput();

        var challenged = socket();
        challenged.write(RawPeer.SASL_HEADER);
        challenged.readHeader();
        challenged.expect(SaslMechanisms.class);
        challenged.send(new SaslInit().setMechanism(Symbol.valueOf("PLAIN")));
        challenged.expect(SaslChallenge.class);
        challenged.send(new SaslResponse().setResponse(new Binary(bytes("\0guest\0guest"))));
        assertThat(challenged.expect(SaslOutcome.class).getCode()).isEqualTo(SaslCode.OK);
    }

    @Test
    void anOpenThatCannotBeServedIsToldWhy() throws Exception {
        assertThat(refusalOf(new Open().setHostname("vhost:none")))
                .startsWith("connection amqp:unauthorized-access")
                .contains("none");
        assertThat(refusalOf(new Open().setMaxFrameSize(511))).startsWith("connection amqp:frame-size-too-small");
        assertThat(refusalOf(new Open().setIdleTimeout(999))).startsWith("connection amqp:not-allowed");

        var large = socket();
        large.logIn("ANONYMOUS", "");
        large.open(new Open().setProperties(Map.of(Symbol.valueOf("padding"), "x".repeat(20_000))));
        assertThat(large.error()).contains("more than 16384 bytes");
    }

    @Test
    void aMalformedFrameClosesItsConnectionAndNamesTheCause() throws Exception {
        Map<String, String> causes = Map.of(
                "0002000102000000",
                "amqp:connection:framing-error frame size (131073 bytes)",
                "0000000801000000",
                "cannot begin at 4",
                "0000000802010000",
                "got one of type 1",
                "0000000c0200ffff00531145",
                "exceeds maximum channel number",
                "0000000c0200000000537f45",
                "amqp:decode-error a frame does not begin with a known performative",
                "0000001402000000005312d0000000047fffffff",
                "declares 2147483647 elements",
                "0000006c02000000" + "00".repeat(100),
                "nest deeper",
                "0000000c0200000000531045",
                "open already");
        for (var each : causes.entrySet()) {
            var peer = peer();
            peer.write(HexFormat.of().parseHex(each.getKey()));
            assertThat(peer.error()).startsWith("connection ").contains(each.getValue());
            peer.expectEndOfInput();
        }
        client.sync();
    }

    @Test
    void aMisplacedFrameEndsOnlyItsSession() throws Exception {
        var peer = peer();
        peer.transfer(peer.delivery(3), new byte[0]);
        assertThat(peer.error()).startsWith("session amqp:session:unattached-handle");

        peer.begin(10).write(HexFormat.of().parseHex("0000001002000000005314c00301a100"));
        assertThat(peer.error()).endsWith("the field handle of transfer must be of type uint, not string");

        peer.begin(10).send(peer.window(1).setNextIncomingId(5));
        assertThat(peer.error()).startsWith("session amqp:session:window-violation");

        peer.begin(10).attachSender(0, null);
        peer.send(RawPeer.sender(0, null));
        assertThat(peer.error()).startsWith("session amqp:session:handle-in-use");

        peer.send(new Close());
        assertThat(peer.error()).isEqualTo("connection ended");
    }

    @Test
    void heartbeatsGoToAClientThatAsksUntilTheBrokerStops() throws Exception {
        var peer = socket();
        peer.logIn("ANONYMOUS", "");
        peer.open(new Open().setIdleTimeout(1000));
        peer.awaitHeartbeat();

        var stopped = CompletableFuture.runAsync(broker::stop);

        assertThat(peer.error()).contains("Connection forced");
        peer.close();
        stopped.join();
    }

    private String refusalOf(Open open) throws IOException {
        var peer = socket();
        peer.logIn("ANONYMOUS", "");
        peer.open(open);
        return peer.error();
    }
}
