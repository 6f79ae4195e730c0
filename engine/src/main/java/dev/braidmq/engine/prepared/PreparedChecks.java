package dev.braidmq.engine.prepared;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.group.TopicRights;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.topic.PreparedEntries;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.topic.TopicMessages;
import dev.braidmq.engine.undeliverable.UndeliverableNote;
import dev.braidmq.engine.undeliverable.UndeliverableReason;
import dev.braidmq.engine.undeliverable.Undeliverables;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks senders about unresolved {@link PreparedMessages}. It sweeps over each topic's entries again and again, and
 * works out from a message's age whether another question has come due since the last sweep. So it keeps nothing for
 * each message.
 */
public final class PreparedChecks {

    private static final Logger LOG = LoggerFactory.getLogger(PreparedChecks.class);
    private static final long REST_MILLIS = 1000;
    private static final long EARLY_INTERVAL_MILLIS = 10_000;
    private static final int EARLY_CHECKS = 6;
    private static final long LATE_INTERVAL_MILLIS = 60_000;
    private static final Duration PATIENCE = Duration.ofDays(3);
    private static final long BETWEEN_SWEEPS = -1;

    /** How far the two clocks may part between sweeps without the wall clock having been set. */
    private static final long DRIFT_MILLIS = 10;

    /** How long clients get to come back after a start, before their absence counts against them. */
    private static final long GRACE_MILLIS = Duration.ofMinutes(5).toMillis();

    record Owner(Vhost vhost, long hash) {}

    record Registration(Owner owner, TopicRights rights, PreparedMessages.Checker checker, long sinceUptimeMillis) {}

    private final Recorder recorder;
    private final Scheduler scheduler;
    private final MessageBlobs blobs;
    private final TopicMessages messages;
    private final Undeliverables undeliverables;

    private final Map<Owner, List<Registration>> checkers = new HashMap<>();

    /** For the topics that have prepared messages. */
    private final Map<Topic, Sweep> sweeps = new HashMap<>();

    private long startUptimeMillis;

    public PreparedChecks(
            Recorder recorder,
            Scheduler scheduler,
            MessageBlobs blobs,
            TopicMessages messages,
            Undeliverables undeliverables) {
        this.recorder = recorder;
        this.scheduler = scheduler;
        this.blobs = blobs;
        this.messages = messages;
        this.undeliverables = undeliverables;
    }

    /** Goes on with the messages that were unresolved when the broker stopped. */
    public void resume(List<Topic> topics, long uptimeMillis) {
        startUptimeMillis = uptimeMillis;
        topics.stream().filter(topic -> topic.preparedCount() > 0).forEach(this::schedule);
    }
    /** Makes sure that a sweep of a topic which has prepared messages will come. */
    void schedule(Topic topic) {
        sweeps.computeIfAbsent(topic, Sweep::new).schedule();
    }

    void register(Registration registration) {
        checkers.computeIfAbsent(registration.owner, absent -> new ArrayList<>())
                .add(registration);
    }

    void unregister(Registration registration) {
        checkers.computeIfPresent(registration.owner, (owner, all) -> {
            all.remove(registration);
            return all.isEmpty() ? null : all;
        });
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

    private final class Sweep extends Task {

        private final Topic topic;
        private final Sequence sequence;
        private final SequenceReader reader;
        private long offset = BETWEEN_SWEEPS;
        private long sweepMillis;
        private long lastSweepMillis;
        private long sweepUptimeMillis;
        private long lastSweepUptimeMillis;

        Sweep(Topic topic) {
            super(scheduler);
            this.topic = topic;
            this.sequence = Objects.requireNonNull(topic.prepared());
            this.reader = newReader(sequence);
        }
        /** The more there is to sweep, the longer the rest before it. */
        void schedule() {
            wakeAfter(Math.max(REST_MILLIS, sequence.size() / 100));
        }

        @Override
        protected void run() {
            if (topic.isDeleted() || sequence.size() == 0 || !equals(sweeps.get(topic))) {
                sweeps.remove(topic, this);
                return;
            }
            if (offset == BETWEEN_SWEEPS) {
                offset = 0;
                sweepMillis = nowMillis();
                sweepUptimeMillis = uptimeMillis();
            }
            // The clock may have been set back, even during this sweep. These are the times by the clock as it is now.
            sweepMillis = Math.min(sweepMillis, nowMillis());
            lastSweepMillis =
                    Math.min(lastSweepMillis, sweepMillis - (sweepUptimeMillis - lastSweepUptimeMillis) + DRIFT_MILLIS);
            for (Slice slice = Slice.counted(); (offset = sequence.nextKept(offset)) < sequence.endOffset(); offset++) {
                if (slice.isOverAfter(Slice.DECISION)) {
                    postpone();
                    return;
                }
                try {
                    if (!beginStep() || !visit()) {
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
            lastSweepUptimeMillis = sweepUptimeMillis;
            schedule();
        }

        /** Returns false if it must wait for the disk. */
        private boolean visit() throws IOException {
            Entry entry = reader.entry(offset);
            if (entry == null) {
                return false;
            }
            if (sweepMillis - entry.deadlineMillis() > PATIENCE.toMillis()
                    && uptimeMillis() - startUptimeMillis >= GRACE_MILLIS) {
                return giveUp(entry);
            }
            int attempt = checksDue(entry, sweepMillis);
            PreparedMessages.Checker checker = attempt == 0 ? null : choose(entry, attempt);
            if (checker == null) {
                return true;
            }
            TopicMessage message = messages.read(topic, Topic.PREPARED_LANE, offset, reader);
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
            Address address = Address.of(Address.Kind.TOPIC, topic.name());
            UndeliverableNote note = new UndeliverableNote(
                    UndeliverableReason.UNRESOLVED_TRANSACTION, address, address, PreparedEntries.partitionOf(entry));
            undeliverables.keep(topic.vhost(), blobs.read(entry, item), note);
            recorder.record(new PreparedTable.Resolved(topic, offset, entry.bodyBytes()));
            return true;
        }

        /** Senders take turns, as only some may know the answer. One that has just come is asked out of turn. */
        private PreparedMessages.@Nullable Checker choose(Entry entry, int attempt) {
            boolean due = attempt > checksDue(entry, lastSweepMillis);
            List<Registration> all =
                    checkers.getOrDefault(new Owner(topic.vhost(), PreparedEntries.ownerOf(entry)), List.of());
            for (int i = 0; i < all.size(); i++) {
                Registration one = all.get((attempt + i) % all.size());
                if ((due || one.sinceUptimeMillis() >= lastSweepUptimeMillis)
                        && one.rights().may(Right.WRITE, topic.name())
                        && one.checker().hasRoom()) {
                    return one.checker();
                }
            }
            return null;
        }
    }
}
