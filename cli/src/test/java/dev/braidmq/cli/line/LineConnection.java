package dev.braidmq.cli.line;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.broker.protocol.Peers;
import dev.braidmq.broker.protocol.ProtocolContext;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.publish.Publisher;
import dev.braidmq.engine.runtime.EngineLoop;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.net.Connection;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/**
 * One client of Line. Each request is a line, answered by {@code OK} or {@code ERR reason}.
 *
 * <pre>
 * PUT queue text   publishes
 * SUB queue        consumes; each message comes as MSG tag text
 * ACK tag          finishes a message
 * </pre>
 */
final class LineConnection extends Connection {
    private static final int MAX_LINE_BYTES = 1024;

    private final Engine engine;
    private final EngineLoop loop;
    private final boolean overLimit;

    // Both are null for a client that is turned away, whose input is never decoded.
    private Session session;
    private Leases leases;

    LineConnection(Channel socket, ProtocolContext context, boolean overLimit) {
        super(socket, context.gate());
        this.engine = context.engine();
        this.loop = context.loop();
        this.overLimit = overLimit;
    }

    @Override
    protected void opened() {
        var user = engine.logins().anonymous(isFromLoopback());
        if (overLimit || user.isEmpty()) {
            closeWith(overLimit ? "there are too many connections" : "this broker requires a login");
            return;
        }
        try {
            session = engine.openSession(user.get(), this::closeWith);
            session.identify(Peers.of(LineDescriptor.NAME, this, Map.of()));
            leases = session.consumers().open((tag, millis) -> closeWith("message " + tag + " was held too long"));
        } catch (Refusal refusal) {
            closeWith(refusal.text());
        }
    }

    @Override
    protected boolean decode(ByteBuf in) {
        int length = in.bytesBefore(Math.min(in.readableBytes(), MAX_LINE_BYTES), (byte) '\n');
        if (length < 0) {
            if (in.readableBytes() >= MAX_LINE_BYTES) {
                closeWith("a line may have at most " + MAX_LINE_BYTES + " bytes");
            }
            return false;
        }
        String[] words = in.toString(in.readerIndex(), length, UTF_8).split(" ", 3);

        // This is all of back-pressure. A protocol may also answer a refusal with its reason(), in place of waiting.
        if (session.admit(words[0].equals("PUT") ? Admission.Work.PUBLISH : Admission.Work.OTHER) != Admission.GO) {
            waitForDisk();
            return false;
        }
        in.skipBytes(length + 1);
        try {
            run(words);
            send("OK");
        } catch (Refusal refusal) {
            send("ERR " + refusal.text());
        }
        return true;
    }

    private void run(String[] words) {
        if (words[0].equals("PUT") && words.length == 3) {
            publish(words[1], words[2]);
        } else if (words[0].equals("SUB") && words.length == 2) {
            session.queues().open(words[1]);
            session.queues().subscribe(leases, words[1], new ConsumeOptions(1, false, false, Map.of()), new Reader());
        } else if (words[0].equals("ACK") && words.length == 2 && words[1].matches("[0-9]{1,18}")) {
            leases.settle(Long.parseLong(words[1]), false, Verdict.ACKNOWLEDGE);
        } else {
            throw Refusal.precondition("send PUT queue text, SUB queue or ACK tag");
        }
    }

    private void publish(String queue, String text) {
        var envelope = new Envelope(
                "",
                queue,
                List.of(),
                List.of(),
                LineDescriptor.DIALECT,
                ByteBuffer.allocate(0),
                true,
                0,
                Envelope.NO_TTL,
                List.of());
        session.queues().open(queue);
        if (session.publisher().publish(Message.of(envelope, UTF_8.encode(text))) != Publisher.Outcome.ROUTED) {
            throw Refusal.precondition("the queue did not take the message");
        }
    }

    /** The outbox holds the line until all that was done so far is committed. */
    private void send(String line) {
        byte[] bytes = (Text.printable(line) + "\n").getBytes(UTF_8);
        outbox().buffer(bytes.length).writeBytes(bytes);
    }

    private void closeWith(String reason) {
        send("ERR " + reason);
        closeAfterOutput();
    }

    @Override
    protected void roomMade() {
        leases.resume();
    }

    @Override
    protected void failed(Exception cause) {
        closeWith("the broker failed: " + cause);
    }

    /** Closing the session gives back what the client has not acknowledged. */
    @Override
    protected void ended() {
        if (session != null) {
            session.close();
        }
    }

    /** The engine calls this in the middle of its own work, so a close is left to a task of its own. */
    private final class Reader implements Consumer {
        @Override
        public boolean hasRoom() {
            return takesDeliveries();
        }

        @Override
        public void deliver(Delivery delivery, long tag) {
            ByteBuffer body = delivery.message().body();
            if (body == null || body.remaining() > MAX_LINE_BYTES) {
                failed("the next message is too large for a line");
            } else {
                send("MSG " + tag + " " + UTF_8.decode(body.duplicate()));
            }
        }

        @Override
        public void ended() {
            failed("the queue was deleted");
        }

        @Override
        public void refused(Refusal refusal) {
            failed(refusal.text());
        }

        @Override
        public void failed(String reason) {
            loop.execute(() -> closeWith(reason));
        }
    }
}
