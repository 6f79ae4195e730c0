package dev.braidmq.bench.amqp;

import static dev.braidmq.bench.amqp.Amqp10Socket.ABSENT;
import static dev.braidmq.bench.amqp.Amqp10Socket.ACCEPTED;
import static dev.braidmq.bench.amqp.Amqp10Socket.ATTACH;
import static dev.braidmq.bench.amqp.Amqp10Socket.BEGIN;
import static dev.braidmq.bench.amqp.Amqp10Socket.DISPOSITION;
import static dev.braidmq.bench.amqp.Amqp10Socket.FLOW;
import static dev.braidmq.bench.amqp.Amqp10Socket.TRANSFER;
import static dev.braidmq.bench.amqp.Amqp10Socket.WINDOW;

import dev.braidmq.bench.harness.Bodies;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;

/**
 * A sender and a receiver of durable, unsettled messages, each with a connection of its own. Both are on the caller's
 * thread, so that the broker has the other cores. Every message must be accepted, and arrive once and in order.
 */
final class Amqp10Traffic implements AutoCloseable {
    static final int MAX_UNSETTLED = 1000;
    static final int CREDIT = 1000;
    static final int ACCEPTED_AT_ONCE = 100;

    private static final int HEADER = 0x70;
    private static final int DATA = 0x75;
    private static final int SILENCE_LIMIT_MILLIS = 30_000;

    private final Selector selector = Selector.open();
    private final Bodies bodies = new Bodies();
    private final Amqp10Socket sender;
    private final Amqp10Socket receiver;

    private long sent;
    private long accepted;
    private long creditEnd;
    private long windowEnd;

    private long received;
    private long firstTransferId;
    private long firstDeliveryCount;

    Amqp10Traffic(InetSocketAddress broker, String address) throws IOException {
        sender = new Amqp10Socket(broker, selector, address, false);
        receiver = new Amqp10Socket(broker, selector, address, true);
    }

    /** Keeps messages moving for so long, and returns how many more have been both accepted and received. */
    long run(int seconds) throws IOException {
        long before = Math.min(accepted, received);
        long deadline = System.nanoTime() + seconds * 1_000_000_000L;
        while (System.nanoTime() - deadline < 0) {
            long end = Math.min(accepted + MAX_UNSETTLED, Math.min(creditEnd, windowEnd));
            while (sent < end && sender.out.remaining() > 2 * Bodies.BYTES) {
                writeMessage(sent++);
            }
            sender.write();
            receiver.write();
            if (selector.select(SILENCE_LIMIT_MILLIS) == 0) {
                throw new IOException("the broker fell silent after " + received + " of " + sent + " messages");
            }
            selector.selectedKeys().clear();
            sender.read(this::handleAsSender);
            receiver.read(this::handleAsReceiver);
        }
        return Math.min(accepted, received) - before;
    }

    @Override
    public void close() throws IOException {
        try (selector;
                sender) {
            receiver.close();
        }
    }

    private void writeMessage(long number) {
        sender.begin(TRANSFER, 5).uint(0).uint(number);
        sender.out.put((byte) 0xa0).put((byte) Integer.BYTES).putInt((int) number);
        sender.uint(0).flag(false).end();
        sender.described(HEADER).put((byte) 0xc0).put((byte) 2).put((byte) 1);
        sender.flag(true).described(DATA).put((byte) 0xb0).putInt(Bodies.BYTES).putLong(number);
        bodies.putNoise(sender.out, number, Bodies.BYTES - Long.BYTES);
        sender.endPayload();
    }

    private void handleAsSender(int performative, long[] fields, ByteBuffer in, int end) throws IOException {
        if (performative == BEGIN) {
            windowEnd = fields[2];
        } else if (performative == FLOW) {
            windowEnd = fields[0] + fields[1];
            creditEnd = fields[4] == ABSENT ? creditEnd : fields[5] + fields[6];
        } else if (performative == DISPOSITION) {
            if (fields[4] != ACCEPTED) {
                throw new IOException("message " + fields[1] + " was not accepted");
            }
            accepted += fields[2] == ABSENT ? 1 : fields[2] - fields[1] + 1;
        }
    }

    private void handleAsReceiver(int performative, long[] fields, ByteBuffer in, int end) throws IOException {
        if (performative == BEGIN) {
            firstTransferId = fields[1];
        } else if (performative == ATTACH) {
            firstDeliveryCount = fields[9];
            grantCredit();
        } else if (performative == TRANSFER) {
            if (in.getLong(end - Bodies.BYTES) != received) {
                throw new IOException("message " + received + " did not arrive in its turn");
            }
            if (++received % ACCEPTED_AT_ONCE == 0) {
                long last = fields[1];
                receiver.begin(DISPOSITION, 5)
                        .flag(true)
                        .uint(last - ACCEPTED_AT_ONCE + 1)
                        .uint(last)
                        .flag(true);
                receiver.described(ACCEPTED).put((byte) 0x45);
                receiver.end();
                grantCredit();
            }
        }
    }

    private void grantCredit() {
        receiver.begin(FLOW, 7)
                .uint(firstTransferId + received)
                .uint(WINDOW)
                .uint(0)
                .uint(WINDOW);
        receiver.uint(0).uint(firstDeliveryCount + received).uint(CREDIT).end();
    }
}
