package dev.braidmq.net;

import dev.braidmq.shares.FairShares;
import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Lets output leave once what it reveals is committed. Owned by the engine thread.
 *
 * <p>Output gathers for one turn of the loop. The turn then closes the log's batch and stamps all of it with that
 * batch's end, so there is no bookkeeping for each message, and each socket is flushed once.
 */
public final class CommitGate {
    /** What a connection may have unsent and still get deliveries. */
    static final int DELIVERY_SHARE_BYTES = 1 << 20;

    static final int LEAST_SHARE_BYTES = 8 << 10;

    private record Callback(long address, Runnable task) {}

    /** All unsent output. */
    final FairShares output = new FairShares(128 << 20, Long.MAX_VALUE, LEAST_SHARE_BYTES);

    /** The part of it that deliveries can fill, so that stalled consumers leave room for large replies. */
    final FairShares deliveries = new FairShares(64 << 20, DELIVERY_SHARE_BYTES, LEAST_SHARE_BYTES);

    final FairShares leftoverInput = new FairShares(LeftoverInput.TOTAL_BYTES, Long.MAX_VALUE, LEAST_SHARE_BYTES);

    private final EventLoop loop;
    private final CommitLog log;
    private final TimeSlices slices;
    private final Runnable turn = this::endTurn;
    private final ArrayDeque<Runnable> progressWaiters = new ArrayDeque<>();
    private final ArrayDeque<Callback> callbacks = new ArrayDeque<>();
    private final ArrayDeque<Outbox> holding = new ArrayDeque<>();
    private List<Outbox> written = new ArrayList<>();
    private boolean turnRequested;

    public CommitGate(Network network, CommitLog log) {
        this.loop = network.loop();
        this.log = log;
        this.slices = network.slices();
    }

    public TimeSlices slices() {
        return slices;
    }

    /** Runs a task once all that was done so far is committed. */
    public void afterCommit(Runnable task) {
        callbacks.add(new Callback(log.flush(), task));
        runCallbacks();
    }

    /** Hears that the log has made progress. */
    public void progressed() {
        long committed = log.committedAddress();
        for (int count = holding.size(); count > 0; count--) {
            holding.remove().committed(committed);
        }
        runCallbacks();
        for (int count = progressWaiters.size(); count > 0; count--) {
            progressWaiters.remove().run();
        }
    }

    /** Runs a task once, at the next progress. Tasks run in the order that they were added. */
    public void onProgress(Runnable task) {
        progressWaiters.add(task);
    }

    /** Keeps what has been done in this batch from ever committing, and so stops the broker. */
    public void abandon(Error cause) {
        log.abandon(cause);
    }

    long committedAddress() {
        return log.committedAddress();
    }

    /** Notes an outbox that was first written to in this turn. */
    void wrote(Outbox outbox) {
        written.add(outbox);
        if (!turnRequested) {
            turnRequested = true;
            loop.execute(turn);
        }
    }

    /** Notes an outbox whose next piece awaits a commit. */
    void hold(Outbox outbox) {
        holding.add(outbox);
    }

    private void endTurn() {
        long address = log.flush();
        List<Outbox> outboxes = written;
        written = new ArrayList<>();
        turnRequested = false;
        // All are stamped before any is sent: sending can close a connection, and so change what the log holds.
        outboxes.forEach(outbox -> outbox.stamp(address, log.holdsAllOutput()));
        outboxes.forEach(Outbox::send);
        if (!holding.isEmpty()) {
            log.awaited(address);
        }
    }

    private void runCallbacks() {
        while (!callbacks.isEmpty() && callbacks.element().address <= log.committedAddress()) {
            callbacks.remove().task.run();
        }
    }
}
