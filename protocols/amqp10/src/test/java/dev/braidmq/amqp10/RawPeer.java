package dev.braidmq.amqp10;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.buffer.ProtonBufferUtils;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.security.SaslMechanisms;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.apache.qpid.protonj2.types.security.SaslPerformative;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;

/** A client that sends the frames it is told to, on channel 0, and reads the broker's one at a time. */
public final class RawPeer implements AutoCloseable {
    static final byte[] SASL_HEADER = {'A', 'M', 'Q', 'P', 3, 1, 0, 0};
    static final byte[] AMQP_HEADER = {'A', 'M', 'Q', 'P', 0, 1, 0, 0};

    /** A message as it came, with the id of its delivery. */
    public record Received(long deliveryId, int frameCount, List<Object> sections) {
        public byte[] body() {
            return section(Data.class).getValue();
        }

        public String text() {
            return new String(body(), UTF_8);
        }

        public <T> T section(Class<T> type) {
            return sections.stream()
                    .filter(type::isInstance)
                    .map(type::cast)
                    .findFirst()
                    .orElseThrow();
        }
    }

    private final Socket socket;
    private final DataInputStream in;
    private byte[] payload = new byte[0];
    private long window = 100_000;
    private long transfersSent;
    private long transfersRead;
    private long deliveriesSent;
    private int heartbeats;

    public RawPeer(InetSocketAddress address) throws IOException {
        this(new Socket(address.getAddress(), address.getPort()));
    }

    public RawPeer(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(2 * PATIENCE_MILLIS);
        socket.setTcpNoDelay(true);
        this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    public static byte[] encode(Object... values) {
        ProtonBuffer out = ProtonBufferAllocator.defaultAllocator().allocate();
        for (Object value : values) {
            Encoder encoder =
                    value instanceof SaslPerformative ? CodecFactory.getSaslEncoder() : CodecFactory.getEncoder();
            encoder.writeObject(out, encoder.newEncoderState(), value);
        }
        return ProtonBufferUtils.toByteArray(out);
    }

    /** Returns a durable message. */
    public static byte[] message(byte[] body) {
        return encode(new Header().setDurable(true), new Data(body));
    }

    public static byte[] frame(int type, int channel, byte[] performative, byte[] payload) {
        int size = 8 + performative.length + payload.length;
        return ByteBuffer.allocate(size)
                .putInt(size)
                .put((byte) 2)
                .put((byte) type)
                .putShort((short) channel)
                .put(performative)
                .put(payload)
                .array();
    }

    public static Attach sender(int handle, String address) {
        return new Attach()
                .setName("link-" + handle)
                .setHandle(handle)
                .setRole(Role.SENDER)
                .setInitialDeliveryCount(0)
                .setSource(new Source())
                .setTarget(new Target().setAddress(address));
    }

    public static Attach receiver(int handle, String address) {
        return new Attach()
                .setName("link-" + handle)
                .setHandle(handle)
                .setRole(Role.RECEIVER)
                .setSource(new Source().setAddress(address))
                .setTarget(new Target());
    }

    /** Logs in, and returns the outcome. */
    public SaslCode logIn(String mechanism, String response) throws IOException {
        write(SASL_HEADER);
        assertThat(readHeader()).isEqualTo(SASL_HEADER);
        expect(SaslMechanisms.class);
        send(new SaslInit().setMechanism(Symbol.valueOf(mechanism)).setInitialResponse(new Binary(bytes(response))));
        return expect(SaslOutcome.class).getCode();
    }

    /** Follows a login, and returns the broker's open. */
    public Open open(Open open) throws IOException {
        write(AMQP_HEADER);
        send(open.setContainerId("raw"));
        assertThat(readHeader()).isEqualTo(AMQP_HEADER);
        return expect(Open.class);
    }

    public RawPeer begin(long incomingWindow) throws IOException {
        window = incomingWindow;
        transfersSent = 0;
        transfersRead = 0;
        deliveriesSent = 0;
        send(new Begin().setNextOutgoingId(0).setIncomingWindow(window).setOutgoingWindow(100_000));
        expect(Begin.class);
        return this;
    }

    /** Logs in with a password, opens the default vhost and begins a session. */
    public RawPeer start(String user, String password) throws IOException {
        assertThat(logIn("PLAIN", "\0" + user + "\0" + password)).isEqualTo(SaslCode.OK);
        open(new Open());
        return begin(window);
    }

    /** Returns the broker's attach. A sender's credit is left to be read. */
    public Attach attach(Attach attach) throws IOException {
        send(attach);
        return expect(Attach.class);
    }

    /** Attaches a sender, and waits for its credit. */
    public void attachSender(int handle, String address) throws IOException {
        attach(sender(handle, address));
        assertThat(expect(Flow.class).getLinkCredit()).isPositive();
    }

    /** Attaches a receiver, and grants it credit. */
    public void attachReceiver(int handle, String address, int credit) throws IOException {
        attach(receiver(handle, address));
        send(credit(handle, 0, credit));
    }

    /** Returns a flow that opens the session's window by so many transfers from now. */
    public Flow window(long frames) {
        window = frames;
        return new Flow()
                .setNextIncomingId(transfersRead)
                .setIncomingWindow(frames)
                .setNextOutgoingId(transfersSent)
                .setOutgoingWindow(100_000);
    }

    public Flow credit(int handle, long deliveryCount, long credit) {
        return window(window).setHandle(handle).setDeliveryCount(deliveryCount).setLinkCredit(credit);
    }

    /** Returns the first transfer of the next delivery. */
    public Transfer delivery(int handle) {
        return new Transfer()
                .setHandle(handle)
                .setDeliveryId(deliveriesSent++)
                .setDeliveryTag(new byte[] {7})
                .setMessageFormat(0);
    }

    public void transfer(Transfer transfer, byte[] part) throws IOException {
        transfersSent++;
        write(frame(0, 0, encode(transfer), part));
    }

    /** Sends a message unsettled, and returns its outcome. */
    public DeliveryState publish(int handle, byte[] message) throws IOException {
        transfer(delivery(handle), message);
        return expect(Disposition.class).getState();
    }

    public void settle(long first, long last, DeliveryState state) throws IOException {
        send(new Disposition()
                .setRole(Role.RECEIVER)
                .setFirst(first)
                .setLast(last)
                .setSettled(true)
                .setState(state));
    }

    public Received receive() throws IOException {
        var whole = new ByteArrayOutputStream();
        Transfer transfer;
        int frameCount = 0;
        do {
            transfer = expect(Transfer.class);
            whole.writeBytes(payload);
            frameCount++;
        } while (transfer.getMore());
        ProtonBuffer buffer = ProtonBufferAllocator.defaultAllocator().copy(whole.toByteArray());
        List<Object> sections = new ArrayList<>();
        while (buffer.isReadable()) {
            sections.add(CodecFactory.getDecoder()
                    .readObject(buffer, CodecFactory.getDecoder().newDecoderState()));
        }
        return new Received(transfer.getDeliveryId(), frameCount, sections);
    }

    /** Waits until the broker has handled all that was sent, and checks that it had nothing else to say before. */
    public void sync() throws IOException {
        write(frame(
                0,
                9,
                encode(new Begin().setNextOutgoingId(0).setIncomingWindow(0).setOutgoingWindow(0)),
                new byte[0]));
        expect(Begin.class);
        write(frame(0, 9, encode(new End()), new byte[0]));
        expect(End.class);
    }

    /** Reads the next error, as its scope, condition and description. The attach before a refusal is passed over. */
    public String error() throws IOException {
        Object next = next();
        if (next instanceof Detach detach) {
            return show("link", detach.getError());
        } else if (next instanceof End end) {
            return show("session", end.getError());
        } else if (next instanceof Attach) {
            return error();
        }
        assertThat(next).isInstanceOf(Close.class);
        return show("connection", ((Close) next).getError());
    }

    public void send(Object performative) throws IOException {
        write(frame(performative instanceof SaslPerformative ? 1 : 0, 0, encode(performative), new byte[0]));
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    public byte[] readHeader() throws IOException {
        return in.readNBytes(8);
    }

    public <T> T expect(Class<T> type) throws IOException {
        Object next = next();
        assertThat(next).isInstanceOf(type);
        return type.cast(next);
    }

    /** Reads the next performative. Heartbeats, and flows that only widen the session's window, are passed over. */
    public Object next() throws IOException {
        while (true) {
            Object next = read();
            if (next != null && !(next instanceof Flow flow && !flow.hasHandle())) {
                return next;
            }
        }
    }

    public void awaitHeartbeat() throws IOException {
        for (int before = heartbeats; heartbeats == before; ) {
            read();
        }
    }

    /** Returns the payload of the last frame. */
    public byte[] payload() {
        return payload;
    }

    public void expectEndOfInput() throws IOException {
        assertThat(in.read()).isEqualTo(-1);
    }

    public void hangUp() throws IOException {
        socket.shutdownOutput();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private Object read() throws IOException {
        int size = in.readInt();
        Decoder decoder = (in.readInt() & 0xFF_0000) == 0 ? CodecFactory.getDecoder() : CodecFactory.getSaslDecoder();
        if (size == 8) {
            heartbeats++;
            return null;
        }
        ProtonBuffer body = ProtonBufferAllocator.defaultAllocator().copy(in.readNBytes(size - 8));
        Object performative = decoder.readObject(body, decoder.newDecoderState());
        payload = new byte[body.getReadableBytes()];
        body.readBytes(payload, 0, payload.length);
        transfersRead += performative instanceof Transfer ? 1 : 0;
        return performative;
    }

    private static String show(String scope, ErrorCondition error) {
        return error == null ? scope + " ended" : scope + " " + error.getCondition() + " " + error.getDescription();
    }
}
