package dev.braidmq.cluster.log;

import dev.braidmq.cluster.raft.Raft;
import dev.braidmq.store.Replicator;
import dev.braidmq.store.log.Batch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a leader's batches into entries, on a thread of its own since Ratis may block. As in group commit there is no
 * timer: an entry takes whatever gathered while the one before was on its way.
 */
public final class Proposer implements Replicator {
    private static final Logger LOG = LoggerFactory.getLogger(Proposer.class);
    private static final int PIECE_BYTES = Raft.MAX_ENTRY_BYTES - BatchRun.HEADER_BYTES;

    /** So much is worth an entry of its own without waiting. */
    private static final int EAGER_BYTES = 256 << 10;

    /** Ratis holds on the heap what it has not answered, and a single batch may be far larger than this. */
    static final int MAX_UNANSWERED_BYTES = 16 << 20;

    /** An entry counts as no smaller, which bounds their number too. */
    private static final int MIN_ENTRY_BYTES = 16 << 10;

    /** Appends an entry to the replicated log. The future fails if it may not commit. */
    public interface Log {
        CompletableFuture<?> append(byte[] entry) throws IOException;
    }

    private record Taken(BatchRun run, List<Batch> batches) {}

    private final Log log;
    private final long term;
    private final Runnable onBroken;
    private final ArrayDeque<Batch> waiting = new ArrayDeque<>();
    private final ArrayDeque<Long> restAddresses = new ArrayDeque<>();
    private long proposedAddress;
    private long sentAddress;
    private int sentChecksum;
    private long committedAddress;
    private long unansweredBytes;
    private boolean closed;
    private volatile boolean broken;

    public Proposer(Log log, long term, long address, int checksum, Runnable onBroken) {
        this.log = log;
        this.term = term;
        this.onBroken = onBroken;
        this.proposedAddress = address;
        this.sentAddress = address;
        this.committedAddress = address;
        this.sentChecksum = checksum;
    }

    @Override
    public synchronized void propose(Batch batch) {
        waiting.add(batch);
        proposedAddress = batch.endAddress();
        wakeIfDue();
    }

    @Override
    public synchronized void rest() {
        restAddresses.add(proposedAddress);
        wakeIfDue();
    }

    @Override
    public synchronized boolean hasUnsent() {
        return !waiting.isEmpty();
    }

    public synchronized void committed(long address) {
        committedAddress = address;
        wakeIfDue();
    }

    /** Whether an entry was refused, so that none after it can count. */
    public boolean isBroken() {
        return broken;
    }

    public synchronized void close() {
        closed = true;
        notifyAll();
    }

    /** Proposes until it is closed or broken. */
    public void run() {
        try {
            for (Taken next = take(); next != null && !broken; next = take()) {
                send(next.run, next.batches);
            }
        } catch (IOException | CompletionException | InterruptedException e) {
            fail(e);
        }
    }

    private boolean isDue() {
        boolean hasAny = !waiting.isEmpty() || !restAddresses.isEmpty();
        return hasAny && (committedAddress == sentAddress || proposedAddress - sentAddress >= EAGER_BYTES);
    }

    private void wakeIfDue() {
        if (isDue()) {
            notifyAll();
        }
    }

    /** A run ends at a rest, and otherwise where an entry is full. */
    private synchronized @Nullable Taken take() throws InterruptedException {
        while (!closed && !isDue()) {
            wait();
        }
        if (closed) {
            return null;
        }
        long from = sentAddress;
        int fromChecksum = sentChecksum;
        long restAddress = restAddresses.isEmpty() ? Long.MAX_VALUE : restAddresses.element();
        List<Batch> batches = new ArrayList<>();
        while (sentAddress < restAddress
                && !waiting.isEmpty()
                && (batches.isEmpty() || waiting.element().endAddress() - from <= PIECE_BYTES)) {
            Batch batch = waiting.remove();
            batches.add(batch);
            sentAddress = batch.endAddress();
            sentChecksum = batch.checksum();
        }
        boolean endsAtRest = sentAddress == restAddress;
        if (endsAtRest) {
            restAddresses.remove();
        }
        return new Taken(new BatchRun(term, from, fromChecksum, sentAddress, sentChecksum, endsAtRest), batches);
    }

    private void send(BatchRun run, List<Batch> batches) throws IOException, InterruptedException {
        int offset = 0;
        ByteBuffer entry = run.newEntry(0, Math.min(PIECE_BYTES, run.sizeBytes()));
        for (Batch batch : batches) {
            for (Batch.Span span : batch.spans()) {
                for (int at = span.start(); at < span.end(); ) {
                    if (!entry.hasRemaining()) {
                        append(entry);
                        entry = run.newEntry(offset, Math.min(PIECE_BYTES, run.sizeBytes() - offset));
                    }
                    int count = Math.min(entry.remaining(), span.end() - at);
                    entry.put(span.buffer().slice(at, count));
                    at += count;
                    offset += count;
                }
            }
        }
        append(entry);
    }

    @SuppressWarnings({"FutureReturnValueIgnored", "ByteBufferBackingArray"})
    private void append(ByteBuffer entry) throws IOException, InterruptedException {
        int cost = Math.max(MIN_ENTRY_BYTES, entry.capacity());
        awaitRoom(cost);
        log.append(entry.array()).whenComplete((done, failure) -> {
            if (failure != null) {
                fail(failure);
            }
            answered(cost);
        });
    }

    private synchronized void awaitRoom(int cost) throws IOException, InterruptedException {
        while (!closed && unansweredBytes + cost > MAX_UNANSWERED_BYTES) {
            wait();
        }
        if (closed) {
            throw new IOException("the engine no longer leads");
        }
        unansweredBytes += cost;
    }

    private synchronized void answered(int cost) {
        if (unansweredBytes + Raft.MAX_ENTRY_BYTES > MAX_UNANSWERED_BYTES) {
            notifyAll();
        }
        unansweredBytes -= cost;
    }

    private void fail(Throwable cause) {
        LOG.debug("An entry was refused", cause);
        broken = true;
        onBroken.run();
    }
}
