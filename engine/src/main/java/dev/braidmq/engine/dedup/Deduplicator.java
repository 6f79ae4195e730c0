package dev.braidmq.engine.dedup;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.settings.Deduplication;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.value.Durations;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Tells duplicates from new messages. Whoever brings a message has it checked, stores it unless it is one, and has it remembered
 * in the same batch. So a key is known exactly if its message was stored, and the answer to a duplicate waits for the commit of
 * the first copy as all output does.
 */
public final class Deduplicator {
    /** What a mailbox makes of one message. It holds until that mailbox stores another. */
    public final class Check {
        private final Mailbox mailbox;
        private final Envelope envelope;
        private @Nullable StoredCopy firstCopy;
        private boolean keyIsHeld;

        // What is to be remembered.
        private SeenKeys.@Nullable Lookup inWindow;
        private long cameMillis;
        private SeenKeys.@Nullable Lookup whileQueued;

        private Check(Mailbox mailbox, Envelope envelope) {
            this.mailbox = mailbox;
            this.envelope = envelope;
        }

        public Mailbox mailbox() {
            return mailbox;
        }

        /** Returns where the message that this one repeats within the window was stored, if there is one. */
        public @Nullable StoredCopy firstCopy() {
            return firstCopy;
        }

        /** Whether a message that is in the queue has the same value in the plugin's header. */
        public boolean keyIsHeld() {
            return keyIsHeld;
        }

        /** Hears that the message is left out as a duplicate. */
        public void dropped() {
            statistics.countDuplicate(mailbox);
        }

        /** Hears that the message has been stored, in the open batch. */
        public void stored(StoredCopy copy) {
            if (inWindow != null) {
                remember(mailbox, Rule.WINDOW, inWindow, cameMillis, copy);
            }
            if (whileQueued != null) {
                long ttlMillis = Math.min(
                        mailbox.settings().ttlMillis(),
                        envelope.ttlMillis() == Envelope.NO_TTL ? Durations.NEVER : envelope.ttlMillis());
                long expiryMillis = clock.nowMillis() + Math.min(ttlMillis, Sighting.MAX_MILLIS);
                remember(mailbox, Rule.WHILE_QUEUED, whileQueued, expiryMillis, copy);
            }
        }
    }

    private final EngineClock clock;
    private final Statistics statistics;
    private final Digests digests;
    private final SeenKeys keys;
    private final KeySweeper sweeper;

    public Deduplicator(
            Recorder recorder,
            Scheduler scheduler,
            EngineClock clock,
            DedupTable table,
            MessageBlobs blobs,
            CursorProgress progress,
            Statistics statistics,
            RandomGenerator random) {
        this.clock = clock;
        this.statistics = statistics;
        this.digests = new Digests(blobs);
        this.keys = new SeenKeys(recorder, table, progress, random, new WindowClock(clock, recorder, table));
        this.sweeper = new KeySweeper(scheduler, recorder, table, keys);
    }

    /** Goes on with the keys that there were when the broker stopped. It comes before any message is checked. */
    public void resume() {
        keys.clock.resume();
        sweeper.wake();
    }

    /** Forgets the keys that a mailbox's next settings have no use for, so that they do not count if the old ones come back. */
    public void changing(Mailbox mailbox, @Nullable Deduplication next) {
        Deduplication now = mailbox.deduplication();
        if (now == null
                || next == null
                || next.windowMillis() == 0
                || !next.by().equals(now.by())) {
            keys.forget(mailbox, Rule.WINDOW);
        }
        if (next == null || !next.whileQueued()) {
            keys.forget(mailbox, Rule.WHILE_QUEUED);
        }
    }

    /** Checks a message that is about to be stored, or returns null if the mailbox does not deduplicate. */
    public @Nullable Check check(Mailbox mailbox, Message message, Arrival arrival) {
        Deduplication settings = mailbox.deduplication();
        if (settings == null) {
            return null;
        }
        Envelope envelope = message.envelope();
        Check check = new Check(mailbox, envelope);
        // A dead letter has the key of the message that it was, and dropping it would lose that message.
        if (settings.windowMillis() > 0
                && arrival.mayRepeat()
                && envelope.deaths().isEmpty()) {
            checkWindow(check, message, settings, arrival);
        }
        if (settings.whileQueued() && check.firstCopy == null && mailbox instanceof Queue queue) {
            checkQueue(check, queue, arrival.mayRepeat() && !envelope.hasDiedIn(queue.name()));
        }
        return check;
    }

    private void checkWindow(Check check, Message message, Deduplication settings, Arrival arrival) {
        Digest digest = digests.inWindow(message, settings.by());
        if (digest == null) {
            return;
        }
        long cameMillis = keys.clock.nowMillis() - arrival.lateMillis();
        SeenKeys.Lookup lookup = keys.find(check.mailbox, Rule.WINDOW, digest, cameMillis - settings.windowMillis());
        Sighting last = lookup.last();
        if (last != null && Math.abs(cameMillis - last.millis()) < settings.windowMillis()) {
            check.firstCopy = last.copy();
        } else if (last == null || last.millis() < cameMillis) {
            check.inWindow = lookup;
            check.cameMillis = cameMillis;
        }
    }

    private void checkQueue(Check check, Queue queue, boolean mayBeRefused) {
        Digest digest = digests.ofPluginHeader(check.envelope);
        if (digest == null) {
            return;
        }
        SeenKeys.Lookup lookup = keys.find(queue, Rule.WHILE_QUEUED, digest, 0);
        Sighting last = lookup.last();
        check.whileQueued = lookup;
        check.keyIsHeld =
                mayBeRefused && last != null && clock.nowMillis() < last.millis() && keys.isQueued(queue, last.copy());
    }

    private void remember(Mailbox mailbox, Rule rule, SeenKeys.Lookup lookup, long millis, StoredCopy copy) {
        Generation newest = keys.newest(mailbox, rule);
        if (newest.count() == 0) {
            sweeper.opened(newest);
        }
        keys.remember(newest, lookup, millis, copy);
    }
}
