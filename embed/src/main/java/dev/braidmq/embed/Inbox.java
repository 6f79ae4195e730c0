package dev.braidmq.embed;

import dev.braidmq.engine.session.Session;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The engine's end of a subscription: it takes messages as its worker has room, hands them over once that is committed,
 * and acts on what became of them. Owned by the engine thread.
 *
 * <p>Each hand-over waits for a sync, so it takes ahead for a quick handler. It takes nothing ahead for a slow one, whose
 * messages other consumers could be working on.
 */
abstract class Inbox {
    private static final int MAX_AHEAD = 256;
    private static final long MAX_AHEAD_BYTES = 4 << 20;
    private static final long QUICK_NANOS = 2_000_000;

    /** A message, and what its source knows it by. */
    record LeasedMessage(MessageData data, long tag) {}

    final Bridge bridge;
    final Address address;
    final HandlerSettings settings;

    /** Null before it opens and once it has closed. */
    @Nullable
    Session session;

    private final Worker worker;
    private List<LeasedMessage> uncommitted = new ArrayList<>();
    private int ahead;
    private int heldCount;
    private long heldBytes;

    Inbox(Bridge bridge, Worker worker) {
        this.bridge = bridge;
        this.worker = worker;
        this.address = worker.address;
        this.settings = worker.settings;
    }

    abstract void subscribe(Session opened);

    abstract void acknowledge(LeasedMessage leased);

    abstract void retry(LeasedMessage leased, long delayMillis);

    abstract void giveUp(LeasedMessage leased);

    /** Hears that there may be room. */
    abstract void resume();

    /** Gives back all that it holds. */
    abstract void release();

    final void open() {
        session = bridge.openSession(reason -> {
            end(reason);
            close();
        });
        subscribe(session);
    }

    final void close() {
        Session closing = session;
        if (closing != null) {
            session = null;
            release();
            closing.close();
        }
    }

    /** Stops the worker, which closes this once its handlers have returned. */
    final void end(String reason) {
        worker.end(reason);
    }

    final boolean hasRoom() {
        return worker.isActive()
                && (heldCount < settings.concurrency()
                        || (heldCount < settings.concurrency() + ahead && heldBytes < MAX_AHEAD_BYTES));
    }

    /** Counts a message against the room, until it is finished. */
    final void hold(LeasedMessage leased) {
        heldCount++;
        heldBytes += leased.data.costBytes();
    }

    /** Hands a message to the worker, once all that was done so far is committed. */
    final void handOver(LeasedMessage leased) {
        uncommitted.add(leased);
        if (uncommitted.size() == 1) {
            // In a task of its own, since the engine may be in the middle of a step.
            bridge.execute(() -> {
                List<LeasedMessage> messages = uncommitted;
                uncommitted = new ArrayList<>();
                bridge.afterCommit(() -> worker.accept(messages));
            });
        }
    }

    final void finish(LeasedMessage leased, boolean handled, long tookNanos) {
        if (session == null) {
            return;
        }
        heldCount--;
        heldBytes -= leased.data.costBytes();
        ahead = tookNanos < QUICK_NANOS ? Math.min(ahead + 1, MAX_AHEAD) : ahead / 2;
        if (handled) {
            acknowledge(leased);
        } else {
            settings.retryPolicy()
                    .delayAfter(leased.data.attempt)
                    .ifPresentOrElse(delayMillis -> retry(leased, delayMillis), () -> giveUp(leased));
        }
        resume();
    }
}
