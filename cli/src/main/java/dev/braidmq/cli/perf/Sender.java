package dev.braidmq.cli.perf;

import dev.braidmq.cli.client.Amqp;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/** A publishing connection. It encodes a batch once, and sends that again and again with other keys. */
final class Sender extends Pipe {
    private static final int MAX_BATCH_BYTES = 64 << 10;

    final int batchMessages;

    private final Tally tally;
    private final Topology topology;
    private final ByteBuffer batch;
    private final int messageBytes;
    private final int keyAt;
    /** RabbitMQ confirms out of order when there are several queues. The messages in flight bound these. */
    private final Set<Long> confirmedEarly = new HashSet<>();

    private long confirmedUpTo;

    Sender(SelectionKey key, Transport transport, Workload workload, Topology topology, int frameBytes, Tally tally) {
        super(key, transport);
        this.tally = tally;
        this.topology = topology;
        byte[] body = new byte[workload.bodyBytes()];
        new Random(body.length).nextBytes(body);
        ByteBuffer message = ByteBuffer.allocate(Amqp.maxMessageBytes(body.length, frameBytes));
        this.keyAt = Amqp.putMessage(message, topology.exchange, Topology.key(0), "", body, frameBytes);
        this.messageBytes = message.position();
        // Several batches of each sender fit in flight, or the broker would idle while one is confirmed.
        int share = workload.inFlight() / workload.connections() / 4;
        this.batchMessages = Math.max(1, Math.min(share, MAX_BATCH_BYTES / messageBytes));
        this.batch = ByteBuffer.allocateDirect(batchMessages * messageBytes);
        while (batch.hasRemaining()) {
            batch.put(message.slice(0, messageBytes));
        }
    }

    /** Whether the socket has yet to take some of the last batch. */
    boolean isBusy() {
        return batch.hasRemaining();
    }

    void sendBatch() throws IOException {
        for (int at = keyAt; at < batch.limit(); at += messageBytes) {
            topology.rotateKey(batch, at);
        }
        tally.sent += batchMessages;
        write(batch.rewind());
    }

    @Override
    void flush() throws IOException {
        write(batch);
    }

    @Override
    boolean take(int method, ByteBuffer in, int at) {
        if (method != Amqp.ACK) {
            return false;
        }
        long before = confirmedUpTo + confirmedEarly.size();
        long number = in.getLong(at);
        if (in.get(at + Long.BYTES) != 0 || number == confirmedUpTo + 1) {
            confirmedUpTo = Math.max(confirmedUpTo, number);
            confirmedEarly.removeIf(early -> early <= number);
        } else {
            confirmedEarly.add(number);
        }
        while (confirmedEarly.remove(confirmedUpTo + 1)) {
            confirmedUpTo++;
        }
        tally.confirmed += confirmedUpTo + confirmedEarly.size() - before;
        return true;
    }
}
