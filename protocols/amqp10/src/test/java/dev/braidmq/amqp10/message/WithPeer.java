package dev.braidmq.amqp10.message;

import static dev.braidmq.amqp10.RawPeer.encode;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.amqp10.RawPeer;
import dev.braidmq.amqp10.WithAmqp10;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.apache.qpid.protonj2.types.transport.Transfer;

/** A base for tests that send encoded messages to the queue "q", and look at what comes from it. */
abstract class WithPeer extends WithAmqp10 {
    static final Map<String, Object> QUORUM = Map.of("x-queue-type", "quorum");

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    static byte[] joined(byte[]... parts) {
        var all = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }

    static Map<Symbol, Object> bySymbol(Map<String, ?> values) {
        var map = new LinkedHashMap<Symbol, Object>();
        values.forEach((name, value) -> map.put(Symbol.valueOf(name), value));
        return map;
    }

    static MessageAnnotations annotations(Map<String, ?> values) {
        return new MessageAnnotations(bySymbol(values));
    }

    static Map<String, Object> annotationsOf(RawPeer.Received message) {
        var map = new HashMap<String, Object>();
        message.section(MessageAnnotations.class).getValue().forEach((name, value) -> map.put(name.toString(), value));
        return map;
    }

    static Data data(String text) {
        return new Data(bytes(text));
    }

    /** Returns a peer whose link 0 sends to an address. */
    final RawPeer sender(String address) throws IOException {
        var peer = peer();
        peer.attachSender(0, address);
        return peer;
    }

    final RawPeer receiver(String queue, int credit) throws IOException {
        var peer = peer();
        peer.attachReceiver(0, "/queues/" + queue, credit);
        return peer;
    }

    static void send(RawPeer sender, Object... sections) throws IOException {
        assertThat(sender.publish(0, encode(sections))).isInstanceOf(Accepted.class);
    }

    /** Sends a message in transfers of some size. */
    static void sendCut(RawPeer sender, byte[] message, int partBytes) throws IOException {
        for (int at = 0; at < message.length; at += partBytes) {
            int end = Math.min(message.length, at + partBytes);
            var transfer = at == 0 ? sender.delivery(0) : new Transfer().setHandle(0);
            sender.transfer(transfer.setMore(end < message.length), Arrays.copyOfRange(message, at, end));
        }
    }
}
