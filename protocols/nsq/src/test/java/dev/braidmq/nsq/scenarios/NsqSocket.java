package dev.braidmq.nsq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.RawTables.join;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** NSQ's TCP protocol with no client library in between. */
public final class NsqSocket implements AutoCloseable {
    private static final int RESPONSE = 0;
    private static final int ERROR = 1;
    private static final int MESSAGE = 2;

    public record Message(long timeNanos, int attempts, String id, ByteBuffer body) {
        /** The body and the attempt count, as "BODY/ATTEMPTS". */
        public String mark() {
            return UTF_8.decode(body.duplicate()) + "/" + attempts;
        }
    }

    private final Socket socket;
    private final DataInputStream in;

    public NsqSocket(InetSocketAddress address) throws IOException {
        socket = new Socket(address.getAddress(), address.getPort());
        socket.setSoTimeout(PATIENCE_MILLIS);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(socket.getInputStream());
    }

    public static byte[] int32(int value) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
    }

    public static byte[] sized(byte[] body) {
        return join(int32(body.length), body);
    }

    /** An MPUB's body. */
    public static byte[] batch(List<byte[]> bodies) {
        return join(
                int32(bodies.size()), join(bodies.stream().map(NsqSocket::sized).toArray(byte[][]::new)));
    }

    public NsqSocket write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        return this;
    }

    public NsqSocket send(String line) throws IOException {
        return write(bytes(line + "\n"));
    }

    public NsqSocket send(String line, String body) throws IOException {
        return send(line, bytes(body));
    }

    public NsqSocket send(String line, byte[] body) throws IOException {
        return write(join(bytes(line + "\n"), sized(body)));
    }

    public NsqSocket ok() throws IOException {
        assertThat(response()).isEqualTo("OK");
        return this;
    }

    public String response() throws IOException {
        return UTF_8.decode(frame(RESPONSE)).toString();
    }

    public NsqSocket logIn(String user) throws IOException {
        assertThat(send("AUTH", user + ":secret").response()).contains("\"identity\":\"" + user + "\"");
        return this;
    }

    public NsqSocket subscribe(String topic, String channel, int ready) throws IOException {
        return send("SUB " + topic + " " + channel).ok().send("RDY " + ready);
    }

    public Message next() throws IOException {
        var data = frame(MESSAGE);
        long timeNanos = data.getLong();
        int attempts = data.getChar();
        var id = new byte[16];
        data.get(id);
        return new Message(timeNanos, attempts, new String(id, UTF_8), data.slice());
    }

    /** Takes that many messages and finishes them. Gives them in the form of {@link Message#mark}. */
    public List<String> finish(int count) throws IOException {
        var marks = new ArrayList<String>();
        while (marks.size() < count) {
            var message = next();
            marks.add(message.mark());
            send("FIN " + message.id());
        }
        return marks;
    }

    /** Stops deliveries, and waits until all that was sent before is committed. No message may be left untaken. */
    public void drain() throws IOException {
        assertThat(send("CLS").response()).isEqualTo("CLOSE_WAIT");
    }

    /** Expects an error and then the end of the connection, and gives the error's code. */
    public String fatalError() throws IOException {
        var error = UTF_8.decode(frame(ERROR)).toString();
        awaitClose();
        return error.substring(0, error.indexOf(' '));
    }

    /** Reads all that comes until the end of the connection. */
    public String rest() throws IOException {
        return new String(in.readAllBytes(), UTF_8);
    }

    public void awaitClose() throws IOException {
        assertThat(in.read()).as("the end of the connection").isEqualTo(-1);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private ByteBuffer frame(int expectedType) throws IOException {
        var data = new byte[in.readInt() - Integer.BYTES];
        int type = in.readInt();
        in.readFully(data);
        assertThat(type)
                .as(() -> "the type of frame " + new String(data, UTF_8))
                .isEqualTo(expectedType);
        return ByteBuffer.wrap(data);
    }
}
