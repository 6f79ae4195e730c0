package dev.braidmq.engine;

import dev.braidmq.engine.message.Text;
import dev.braidmq.engine.view.DropReason;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts messages in each vhost's {@link UndeliverableStore}, and holds the stores to their age and size limits. */
final class Undeliverables {
    private static final Logger LOG = LoggerFactory.getLogger(Undeliverables.class);

    private static final long WARNING_INTERVAL_MILLIS = 60_000;

    private final Core core;
    /** For the stores that hold anything. */
    private final Map<UndeliverableStore, Trimmer> trimmers = new HashMap<>();

    private long warnedMillis;

    Undeliverables(Core core) {
        this.core = core;
    }

    /** Keeps a message, in the batch in which it leaves its source. Its body is not copied. */
    void keep(Vhost vhost, Message message, UndeliverableNote note) {
        if (vhost.undeliverable == null) {
            core.record(new UndeliverableStore.Opened(core.state.nextId(), vhost));
        }
        UndeliverableStore store = Objects.requireNonNull(vhost.undeliverable);
        Message logged = message.isLogged() ? message : message.loggedAs(core.blobs.append(message));
        Entry entry = core.blobs.appendWithNote(logged, note.toBytes());
        core.arrivals.append(store, note.reason().lane, UndeliverableStore.entryFor(entry, logged, core.nowMillis));
        review(store);
        warn(store, note);
    }

    /** Holds the stores to their limits, which may have changed since the broker stopped. */
    void resume() {
        core.state.vhosts.values().stream()
                .map(vhost -> vhost.undeliverable)
                .filter(Objects::nonNull)
                .forEach(this::review);
    }

    /** Forgets a store that is empty, or whose vhost has been deleted. */
    void close(UndeliverableStore store) {
        Trimmer trimmer = trimmers.remove(store);
        if (trimmer != null) {
            core.agenda.cancelAlarm(trimmer);
        }
    }

    private void review(UndeliverableStore store) {
        core.agenda.wake(trimmers.computeIfAbsent(store, Trimmer::new));
    }

    private void warn(UndeliverableStore store, UndeliverableNote note) {
        if (Math.abs(core.nowMillis - warnedMillis) >= WARNING_INTERVAL_MILLIS) {
            warnedMillis = core.nowMillis;
            LOG.warn(
                    "{}",
                    Text.printable("A message of " + note.source() + " is in " + store.describe() + ", since "
                            + note.reason().explanation() + "; see braid undeliverable"));
        }
    }

    /** Drops a store's oldest messages, whatever their reason, while it is too large or they are too old. */
    private final class Trimmer extends Chore {
        private final UndeliverableStore store;
        private final Map<Cursor, SequenceReader> readers = new HashMap<>();

        Trimmer(UndeliverableStore store) {
            this.store = store;
        }

        @Override
        void run() {
            try {
                for (int steps = 0; isCurrent() && core.beginStep(this, false) && dropOldest(); steps++) {
                    if (steps == SLICE) {
                        core.agenda.postpone(this);
                        return;
                    }
                }
            } catch (IOException e) {
                // The store has reported it. What cannot be read stays until it is purged.
                LOG.debug("The undeliverable store waits at a page that cannot be read", e);
                core.agenda.wakeAt(this, core.nowMillis + RETRY_MILLIS);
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
            long sizeBytes = 0;
            for (Cursor cursor : store.cursors) {
                if (cursor.readyCount() > 0) {
                    Entry head = readerOf(cursor).entry(cursor.head());
                    if (head == null) {
                        return false;
                    }
                    sizeBytes += cursor.readyBytes();
                    if (entry == null || isOlder(head, entry)) {
                        oldest = cursor;
                        entry = head;
                    }
                }
            }
            if (oldest == null || entry == null) {
                close(store);
                return false;
            }
            EngineOptions.UndeliverableLimits limits = core.options.undeliverable();
            boolean tooOld = core.nowMillis - entry.timeMillis() >= limits.maxAgeMillis();
            if (!tooOld && sizeBytes <= limits.maxBytes()) {
                core.agenda.wakeAt(this, entry.timeMillis() + limits.maxAgeMillis());
                return false;
            }
            core.takeAndSettle(oldest, oldest.head(), entry.bodyBytes());
            store.vhost.drops.count(tooOld ? DropReason.UNDELIVERABLE_AGE : DropReason.UNDELIVERABLE_SIZE, 1);
            return true;
        }

        /** Each has a blob of its own, so the log's order is the store's. */
        private static boolean isOlder(Entry one, Entry other) {
            return one.blob().address() < other.blob().address();
        }

        private SequenceReader readerOf(Cursor cursor) {
            return readers.computeIfAbsent(
                    cursor, absent -> core.store.reader(cursor.sequence, () -> core.agenda.wake(this)));
        }
    }
}
