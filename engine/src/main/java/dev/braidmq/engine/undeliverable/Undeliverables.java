package dev.braidmq.engine.undeliverable;

import dev.braidmq.engine.mailbox.Appender;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Page;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts messages in each vhost's {@link UndeliverableStore}, and holds the stores to their age and size limits. */
public final class Undeliverables {

    private static final Logger LOG = LoggerFactory.getLogger(Undeliverables.class);

    private static final long WARNING_INTERVAL_MILLIS = 60_000;

    private final Recorder recorder;
    private final Scheduler scheduler;
    private final EngineClock clock;
    private final UndeliverableTable table;
    private final MessageBlobs blobs;
    private final Appender appender;
    private final CursorProgress progress;
    private final Statistics statistics;
    private final UndeliverableLimits limits;

    /** For the stores that hold anything. */
    private final Map<UndeliverableStore, Trimmer> trimmers = new HashMap<>();

    private long nextWarningUptimeMillis;

    public Undeliverables(
            Recorder recorder,
            Scheduler scheduler,
            EngineClock clock,
            UndeliverableTable table,
            MessageBlobs blobs,
            Appender appender,
            CursorProgress progress,
            Statistics statistics,
            UndeliverableLimits limits) {
        this.recorder = recorder;
        this.scheduler = scheduler;
        this.clock = clock;
        this.table = table;
        this.blobs = blobs;
        this.appender = appender;
        this.progress = progress;
        this.statistics = statistics;
        this.limits = limits;
    }

    /** Keeps a message, in the batch in which it leaves its source. Its body is not copied. */
    public void keep(Vhost vhost, Message message, UndeliverableNote note) {
        if (table.storeOf(vhost) == null) {
            recorder.record(table.openingFor(vhost));
        }
        UndeliverableStore store = Objects.requireNonNull(table.storeOf(vhost));
        Message logged = message.isLogged() ? message : message.loggedAs(blobs.append(message));
        Entry entry = blobs.appendWithNote(logged, note.toBytes());
        appender.appendStamped(
                store, note.reason().lane(), UndeliverableStore.entryFor(entry, logged, clock.nowMillis()));
        review(store);
        warn(store, note);
    }

    /**
     * Holds the stores to their limits, which may have changed since the broker stopped, and forgets those of deleted
     * vhosts.
     */
    public void reviewAll() {
        List.copyOf(trimmers.keySet()).stream()
                .filter(UndeliverableStore::isDeleted)
                .forEach(this::close);
        table.all().forEach(this::review);
    }

    private void close(UndeliverableStore store) {
        Trimmer trimmer = trimmers.remove(store);
        if (trimmer != null) {
            trimmer.cancelAlarm();
        }
    }

    private void review(UndeliverableStore store) {
        trimmers.computeIfAbsent(store, Trimmer::new).wake();
    }

    private void warn(UndeliverableStore store, UndeliverableNote note) {
        if (clock.uptimeMillis() >= nextWarningUptimeMillis) {
            nextWarningUptimeMillis = clock.uptimeMillis() + WARNING_INTERVAL_MILLIS;
            LOG.warn(
                    "{}",
                    Text.printable("A message of " + note.source() + " is in " + store.describe() + ", since "
                            + note.reason().explanation() + "; see braid undeliverable"));
        }
    }

    /** Drops a store's oldest messages, whatever their reason, while it is too large or they are too old. */
    private final class Trimmer extends Task {
        private final UndeliverableStore store;

        Trimmer(UndeliverableStore store) {
            super(scheduler);
            this.store = store;
        }

        @Override
        protected void run() {
            try {
                for (Slice slice = Slice.counted(); isCurrent() && beginStep() && dropOldest(); ) {
                    if (slice.isOverAfter(Slice.DECISION)) {
                        postpone();
                        return;
                    }
                }
            } catch (IOException e) {
                // The store has reported it.
                LOG.debug("The undeliverable store waits at a page that cannot be read", e);
                wakeAfter(RETRY_MILLIS);
            }
        }

        /** A read that is under way may still wake one that has been closed. */
        private boolean isCurrent() {
            return equals(trimmers.get(store));
        }

        /** Returns whether it dropped one. Otherwise it has seen to it that it will be woken, if need be. */
        private boolean dropOldest() throws IOException {
            Cursor oldest = null;
            Entry entry = null;
            long oldestOffset = 0;
            long sizeBytes = 0;
            for (Cursor cursor : store.cursors()) {
                sizeBytes += cursor.readyBytes();
                for (long offset = cursor.head(); offset < cursor.endOffset(); ) {
                    try {
                        Entry head = readerOf(cursor.sequence()).entry(offset);
                        if (head == null) {
                            return false;
                        }
                        if (entry == null || isOlder(head, entry)) {
                            oldest = cursor;
                            oldestOffset = offset;
                            entry = head;
                        }
                        break;
                    } catch (DamageException reported) {
                        // The page stays until it is given up, and newer messages must not go in its place.
                        Page damaged = cursor.sequence().pageOf(offset);
                        sizeBytes -= cursor.sequence().estimateBodyBytes(damaged);
                        offset = cursor.nextReady(damaged.endOffset());
                    }
                }
            }
            if (oldest == null || entry == null) {
                close(store);
                return false;
            }

            boolean tooOld = clock.nowMillis() - entry.timeMillis() >= limits.maxAgeMillis();
            if (!tooOld && sizeBytes <= limits.maxBytes()) {
                wakeAt(entry.timeMillis() + limits.maxAgeMillis());
                return false;
            }
            progress.takeAndSettle(oldest, oldestOffset, entry.bodyBytes());
            statistics.countDropped(
                    store.vhost(), tooOld ? DropReason.UNDELIVERABLE_AGE : DropReason.UNDELIVERABLE_SIZE, 1);
            return true;
        }

        /** Each has a blob of its own, so the log's order is the store's. */
        private static boolean isOlder(Entry one, Entry other) {
            return one.blob().address() < other.blob().address();
        }
    }
}
