package dev.braidmq.store.log;

import dev.braidmq.store.disk.DiskFullException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * Commits by writing to the local log. Each round takes whatever was appended during the round before. After a failure
 * no round runs again, since a retried sync can report success for bytes that the kernel has dropped. A write that found
 * no space is no such failure: it has been cut off again, and its batches wait.
 *
 * <p>One round runs at a time, on the sync thread or the engine's. Handing a small round over and back can take longer than
 * a quick disk does, so the engine thread runs that itself if a client is waiting for it.
 */
public final class LocalJournal implements Journal {
    private static final int SMALL_ROUND_BYTES = 32 << 10;

    private final SegmentWriter writer;
    private final boolean syncEachCommit;
    private final Executor syncThread;
    private final Executor engineThread;
    private final DiskPace pace;
    private final Listener listener;

    private final Object lock = new Object();
    private List<Batch> waiting = new ArrayList<>();
    private boolean syncWanted;
    private boolean roundScheduled;

    private boolean choiceScheduled;

    /** Touched by the round at hand. */
    private long durable;

    /** Touched by the engine thread alone. */
    private long awaitedAddress;

    public LocalJournal(
            SegmentWriter writer,
            boolean syncEachCommit,
            Executor syncThread,
            Executor engineThread,
            LongSupplier nanoClock,
            Listener listener) {
        this.writer = writer;
        this.syncEachCommit = syncEachCommit;
        this.syncThread = syncThread;
        this.engineThread = engineThread;
        this.pace = new DiskPace(nanoClock);
        this.listener = listener;
        this.durable = writer.endAddress();
    }

    @Override
    public void append(Batch batch) {
        synchronized (lock) {
            waiting.add(batch);
            proceed();
        }
    }

    @Override
    public void awaited(long address) {
        awaitedAddress = address;
    }

    @Override
    public void sync() {
        synchronized (lock) {
            syncWanted = true;
            scheduleRound();
        }
    }

    @Override
    public boolean hasRoom() {
        return writer.hasRoom();
    }

    /** Closes the open segment. No round may be running. */
    @Override
    public void close() throws IOException {
        writer.close();
    }

    /** Whether anyone waits is known only at the end of the engine's turn. */
    private void proceed() {
        if (!suitsEngineThread()) {
            scheduleRound();
        } else if (!choiceScheduled) {
            choiceScheduled = true;
            engineThread.execute(this::chooseThread);
        }
    }

    private void chooseThread() {
        synchronized (lock) {
            choiceScheduled = false;
            if (waiting.isEmpty()) {
                return;
            }
            if (!suitsEngineThread() || awaitedAddress <= durable) {
                scheduleRound();
                return;
            }
            roundScheduled = true;
        }
        round();
    }

    private boolean suitsEngineThread() {
        if (roundScheduled || !syncEachCommit || syncWanted || !pace.isQuick()) {
            return false;
        }
        Batch last = waiting.get(waiting.size() - 1);
        return last.endAddress() - durable <= SMALL_ROUND_BYTES && writer.takesAtOnce(last);
    }

    private void scheduleRound() {
        if (!roundScheduled) {
            roundScheduled = true;
            syncThread.execute(this::round);
        }
    }

    private void round() {
        List<Batch> group;
        boolean sync;
        synchronized (lock) {
            group = waiting;
            waiting = new ArrayList<>();
            sync = syncEachCommit || syncWanted;
            syncWanted = false;
        }
        pace.begin();
        try {
            commit(group, sync);
        } catch (DiskFullException full) {
            waitForSpace(group, full);
            return;
        } catch (IOException | RuntimeException e) {
            engineThread.execute(() -> listener.failed(e));
            return;
        }
        pace.end();
        synchronized (lock) {
            roundScheduled = false;
            if (syncWanted || !waiting.isEmpty()) {
                proceed();
            }
        }
    }

    /** The writer has synced all that it could write. */
    private void waitForSpace(List<Batch> group, DiskFullException full) {
        long written = writer.endAddress();
        durable = written;
        synchronized (lock) {
            waiting.addAll(
                    0,
                    group.stream().filter(batch -> batch.address() >= written).toList());
            roundScheduled = false;
        }
        engineThread.execute(() -> {
            listener.outOfSpace(full);
            listener.advanced(written, written);
        });
    }

    private void commit(List<Batch> group, boolean sync) throws IOException {
        writer.write(group);
        long committed = writer.endAddress();
        if (sync && durable < committed) {
            writer.sync();
            durable = committed;
        }
        long nowDurable = durable;
        engineThread.execute(() -> listener.advanced(committed, nowDurable));
    }
}
