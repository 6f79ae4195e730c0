package dev.braidmq.bench.nsq;

import dev.braidmq.bench.harness.Bodies;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;

/**
 * One publisher, and one consumer for each channel, all on the caller's thread so that the broker has the other cores.
 * A batch is in flight until it has been answered and has reached every channel.
 */
final class NsqLoad implements AutoCloseable {
    static final int BATCH_MESSAGES = 200;
    static final int READY = 2500;

    private static final String MPUB = "MPUB bench\n";
    private static final int BATCH_BYTES = Integer.BYTES + BATCH_MESSAGES * (Integer.BYTES + NsqSocket.BODY_BYTES);
    private static final int SILENCE_LIMIT_MILLIS = 20_000;

    private final Selector selector = Selector.open();
    private final List<NsqSocket> consumers = new ArrayList<>();
    private final List<NsqTally> tallies = new ArrayList<>();
    private final Bodies bodies = new Bodies();
    private final NsqSocket publisher;
    private final int maxBatchesInFlight;
    private int sentCount;

    NsqLoad(InetSocketAddress address, int channels, int maxBatchesInFlight) throws IOException {
        this.maxBatchesInFlight = maxBatchesInFlight;
        publisher = new NsqSocket(address, selector, new NsqTally());
        for (int channel = 0; channel < channels; channel++) {
            NsqTally tally = new NsqTally();
            tallies.add(tally);
            NsqSocket consumer = new NsqSocket(address, selector, tally);
            consumer.request("SUB bench c" + channel + "\n");
            consumer.write("RDY " + READY + "\n");
            consumers.add(consumer);
        }
        awaitReplies();
    }

    /** Publishes at least so many messages, in whole batches, and returns how many once every channel has them all. */
    int transfer(int count) throws IOException {
        int before = sentCount;
        while (sentCount - before < count || batchesInFlight() > 0) {
            while (sentCount - before < count
                    && batchesInFlight() < maxBatchesInFlight
                    && publisher.out.remaining() > 2 * BATCH_BYTES) {
                writeBatch();
            }
            exchange();
        }
        for (NsqTally tally : tallies) {
            if (tally.firstMissing() != sentCount) {
                throw new IOException("message " + tally.firstMissing() + " did not arrive");
            }
        }
        return sentCount - before;
    }

    /** Returns once the broker has taken every FIN. */
    void finish() throws IOException {
        consumers.forEach(consumer -> consumer.request("CLS\n"));
        awaitReplies();
    }

    @Override
    public void close() throws IOException {
        publisher.close();
        for (NsqSocket consumer : consumers) {
            consumer.close();
        }
        selector.close();
    }

    private int batchesInFlight() {
        int batches = publisher.awaitedReplies();
        for (NsqTally tally : tallies) {
            batches = Math.max(batches, sentCount / BATCH_MESSAGES - tally.receivedCount() / BATCH_MESSAGES);
        }
        return batches;
    }

    private void writeBatch() {
        publisher.request(MPUB);
        publisher.out.putInt(BATCH_BYTES).putInt(BATCH_MESSAGES);
        for (int i = 0; i < BATCH_MESSAGES; i++) {
            publisher.out.putInt(NsqSocket.BODY_BYTES).putInt(sentCount);
            bodies.putNoise(publisher.out, sentCount++, NsqSocket.BODY_BYTES - Integer.BYTES);
        }
    }

    private void awaitReplies() throws IOException {
        while (publisher.awaitedReplies() > 0 || consumers.stream().anyMatch(one -> one.awaitedReplies() > 0)) {
            exchange();
        }
    }

    private void exchange() throws IOException {
        for (NsqSocket consumer : consumers) {
            consumer.flush();
        }
        publisher.flush();
        if (selector.select(SILENCE_LIMIT_MILLIS) == 0) {
            throw new IOException("the broker fell silent with " + batchesInFlight() + " batches in flight");
        }
        for (SelectionKey key : selector.selectedKeys()) {
            if (key.isReadable()) {
                ((NsqSocket) key.attachment()).read();
            }
        }
        selector.selectedKeys().clear();
    }
}
