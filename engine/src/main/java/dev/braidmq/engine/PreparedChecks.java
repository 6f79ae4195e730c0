package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks senders about a topic's unresolved {@link PreparedMessages}. It sweeps over their entries again and again, and
 * works out from a message's age whether another question has come due since the last sweep. So it keeps nothing for
 * each message.
 */
final class PreparedChecks extends Chore {
    private static final Logger LOG = LoggerFactory.getLogger(PreparedChecks.class);
    private static final long REST_MILLIS = 1000;
    private static final long EARLY_INTERVAL_MILLIS = 10_000;
    private static final int EARLY_CHECKS = 6;
    private static final long LATE_INTERVAL_MILLIS = 60_000;
    private static final Duration PATIENCE = Duration.ofDays(3);
    private static final long BETWEEN_SWEEPS = -1;

    private final Core core;
    private final Topic topic;
    private final Sequence sequence;
    private final SequenceReader reader;
    private long offset = BETWEEN_SWEEPS;
    private long sweepMillis;
    private long lastSweepMillis;

    PreparedChecks(Core core, Topic topic) {
        this.core = core;
        this.topic = topic;
        this.sequence = topic.sequence(Topic.PREPARED_LANE);
        this.reader = core.store.reader(sequence, () -> core.agenda.wake(this));
    }

    /** Makes sure that a sweep will come. The more there is to sweep, the longer the rest before it. */
    void schedule() {
        if (sequence.size() > 0) {
            core.agenda.wakeAt(this, core.nowMillis + Math.max(REST_MILLIS, sequence.size() / 100));
        }
    }

    @Override
    void run() {
        if (topic.deleted) {
            return;
        }
        if (offset == BETWEEN_SWEEPS) {
            offset = 0;
            sweepMillis = core.nowMillis;
        }
        for (int steps = 0; (offset = sequence.nextKept(offset)) < sequence.endOffset(); offset++, steps++) {
            if (steps == SLICE) {
                core.agenda.postpone(this);
                return;
            }
            try {
                if (!core.beginStep(this, false) || !visit()) {
                    return;
                }
            } catch (IOException e) {
                // The store has reported it. The others are still asked about.
                LOG.debug("A prepared message cannot be read", e);
            }
        }
        endSweep();
    }

    private void endSweep() {
        offset = BETWEEN_SWEEPS;
        lastSweepMillis = sweepMillis;
        schedule();
    }

    /** Returns false if it must wait for the disk. */
    private boolean visit() throws IOException {
        Entry entry = reader.entry(offset);
        if (entry == null) {
            return false;
        }
        if (sweepMillis - entry.deadlineMillis() > PATIENCE.toMillis()
                && topic.feed(core).isPastGrace()) {
            return giveUp(entry);
        }
        int attempt = checksDue(entry, sweepMillis);
        PreparedMessages.Checker checker = attempt == 0 ? null : choose(entry, attempt);
        if (checker == null) {
            return true;
        }
        TopicMessage message = TopicMessage.read(core, topic, Topic.PREPARED_LANE, offset, reader);
        if (message != null) {
            checker.check(message, attempt);
        }
        return message != null;
    }

    /** No consumer gets the message, unless an operator redrives it. Returns false if it must wait for the disk. */
    private boolean giveUp(Entry entry) throws IOException {
        SequenceReader.Item item = reader.item(offset, entry);
        if (item == null) {
            return false;
        }
        Address address = Address.of(Address.Kind.TOPIC, topic.name);
        UndeliverableNote note = new UndeliverableNote(
                UndeliverableReason.UNRESOLVED_TRANSACTION, address, address, PreparedMessages.partitionOf(entry));
        core.undeliverables.keep(topic.vhost, core.blobs.read(entry, item), note);
        core.record(new PartitionChanges.Resolved(topic, offset, entry.bodyBytes()));
        return true;
    }

    /** Senders take turns, as only some may know the answer. One that has just come is asked out of turn. */
    private PreparedMessages.@Nullable Checker choose(Entry entry, int attempt) {
        boolean due = attempt > checksDue(entry, lastSweepMillis);
        List<PreparedMessages.Registration> all =
                topic.vhost.checkers.getOrDefault(PreparedMessages.ownerOf(entry), List.of());
        for (int i = 0; i < all.size(); i++) {
            PreparedMessages.Registration one = all.get((attempt + i) % all.size());
            if ((due || one.sinceMillis() >= lastSweepMillis)
                    && one.session().rights.may(Right.WRITE, topic.name)
                    && one.checker().hasRoom()) {
                return one.checker();
            }
        }
        return null;
    }

    /** Returns how many questions about a message have come due by a time. */
    private static int checksDue(Entry entry, long timeMillis) {
        long overdueMillis = timeMillis - entry.deadlineMillis();
        if (overdueMillis < 0) {
            return 0;
        }
        long early = Math.min(EARLY_CHECKS, 1 + overdueMillis / EARLY_INTERVAL_MILLIS);
        return (int) (early + overdueMillis / LATE_INTERVAL_MILLIS);
    }
}
