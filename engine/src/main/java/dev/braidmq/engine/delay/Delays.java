package dev.braidmq.engine.delay;

import dev.braidmq.engine.mailbox.Appender;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.PendingRead;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sets, moves and fires the durable {@link Timers}. A timer leaves its bucket in the batch that acts on it.
 *
 * <p>One that is damaged stays in its bucket and is passed over, so that it holds up no other. One whose exchange must
 * wait for disk space moves to a bucket of that exchange's own, and the later ones of that exchange follow it there.
 */
public final class Delays extends Task {

    private static final Logger LOG = LoggerFactory.getLogger(Delays.class);

    /** Sends on a message whose delay at an exchange is over. */
    public interface Router {
        /** Whether the next message of an exchange must wait for disk space. */
        boolean waitsForSpace(Destination exchange);

        void routeDelayed(Destination exchange, Message message, Entry logged);
    }

    private final Recorder recorder;
    private final DelayTable table;
    private final MessageBlobs blobs;
    private final Appender appender;
    private final Router router;
    private final TimerSweeper sweeper;
    private final WaitingTimers waiting;

    /** By bucket id, for the buckets that are being worked on. */
    private final Map<Long, SequenceReader> readers = new HashMap<>();

    /** By bucket id, the offset below which all that a bucket still has is damaged. */
    private final Map<Long, Long> damagedTo = new HashMap<>();

    private long retryAtMillis;
    private boolean waitedGoFirst;

    @SuppressWarnings("this-escape") // The waiting timers only keep the references.
    public Delays(
            Scheduler scheduler,
            Recorder recorder,
            DelayTable table,
            MessageBlobs blobs,
            Appender appender,
            Router router) {
        super(scheduler);
        this.recorder = recorder;
        this.table = table;
        this.blobs = blobs;
        this.appender = appender;
        this.router = router;
        this.sweeper = new TimerSweeper(scheduler, recorder, table);
        this.waiting = new WaitingTimers(table.timers, this, this::mayGoOn);
    }

    /** Goes on with the timers that there were when the broker stopped. */
    public void resume() {
        wake();
        sweeper.wake();
    }

    /**
     * Sends a logged message to a destination after a delay.
     *
     * @param entry its time is when the message first arrived
     * @param detail for a topic the partition, and for a queue or channel how often the message has come back
     */
    public void delay(Entry entry, long delayMillis, Destination target, int detail) {
        long tag = Timers.tagOf(table.timerIdOf(target), detail);
        set(entry.moved(entry.timeMillis(), nowMillis() + delayMillis, tag), Timers.LEVELS);
    }
    /** Appends a logged message to a topic's partition, now or after a delay. */
    public void appendAfter(long delayMillis, Mailbox topic, int partition, Entry logged, Envelope envelope) {
        if (delayMillis > 0) {
            delay(logged.moved(nowMillis(), 0, 0), delayMillis, topic, partition);
        } else {
            appender.append(topic, partition, logged, envelope);
        }
    }
    /** Returns the handle of the logged message that was delayed last, in this command. */
    public String handleOf(Entry logged, long delayMillis) {
        long dueMillis = nowMillis() + delayMillis;
        Timers.Slot slot = table.timers.slotFor(dueMillis, nowMillis(), Timers.LEVELS);
        long offset = Objects.requireNonNull(table.timers.find(slot)).sequence().endOffset() - 1;
        return new RecallHandle(dueMillis, logged.blob().address(), slot.level(), offset).toString();
    }

    /** Returns the work of recalling a message that is on its way to a mailbox. It refuses what is no handle. */
    public PendingRead.Step<Recall> recalling(Mailbox target, String handle) {
        return new RecallSearch(recorder, table, target, RecallHandle.parse(handle));
    }

    /** Returns how many messages wait on timers that lead to a destination. */
    public long countFor(Destination target) {
        return table.countFor(target);
    }
    /** Drops the messages that wait to arrive at a destination. */
    public void dropAll(Destination target) {
        recorder.record(table.disownment(target));
    }

    /** Drops the messages of the exchanges of a name that went by themselves, and returns how many there were. */
    public long dropOrphans(Vhost vhost, String name) {
        long count = table.orphansOf(vhost, name).stream()
                .mapToLong(orphan -> table.heldFor(orphan).count())
                .sum();
        if (count > 0) {
            recorder.record(new DelayChanges.OrphansDropped(table, vhost, name));
        }
        return count;
    }

    /** Has the timers that were passed over tried again. */
    void retryDamaged() {
        damagedTo.clear();
        wake();
    }

    @Override
    protected void run() {
        if (!damagedTo.isEmpty() && uptimeMillis() >= retryAtMillis) {
            damagedTo.clear();
        } else if (!damagedTo.isEmpty()) {
            wakeAfter(retryAtMillis - uptimeMillis());
        }
        Timers timers = table.timers;
        try {
            for (Slice slice = Slice.counted(); !slice.isOver(); slice.spend(Slice.DECISION)) {
                Timers.Bucket due = timers.mostUrgent(nowMillis(), this::hasWork);
                // Those that have waited take turns with those that are due.
                waitedGoFirst = !waitedGoFirst;
                Timers.Bucket waited = due == null || waitedGoFirst ? waiting.next() : null;
                Timers.Bucket bucket = waited != null ? waited : due;
                if (bucket == null) {
                    readers.clear();
                    wakeAt(timers.nextActionMillis(this::hasWork));
                    return;
                }
                if (!beginPublishStep() || !takeFirst(bucket)) {
                    return;
                }
            }
            postpone();
        } catch (IOException e) {
            // The store has reported it. The error may pass, so later timers keep their order behind this one.
            LOG.debug("Timers wait at one that cannot be read", e);
            wakeAfter(RETRY_MILLIS);
        }
    }

    /** Sets a timer, in a bucket below a level, for an entry's deadline. */
    private void set(Entry entry, int belowLevel) {
        Timers.Slot slot = table.timers.slotFor(entry.deadlineMillis(), nowMillis(), belowLevel);
        if (!hasWorkIn(slot)) {
            wakeAt(slot.actionMillis());
        }
        put(entry, slot);
    }

    private void put(Entry entry, Timers.Slot slot) {
        Timers.Bucket bucket = table.timers.find(slot);
        if (bucket == null) {
            recorder.record(new DelayChanges.BucketAdded(table, table.nextId(), slot));
            sweeper.watch();
            bucket = Objects.requireNonNull(table.timers.find(slot));
        }
        recorder.record(
                new DelayChanges.TimerSet(table, bucket, bucket.sequence().endOffset(), entry));
    }

    private boolean mayGoOn(Timers.Bucket waitingBucket) {
        Destination exchange = table.targetOf(waitingBucket.slot().startMillis());
        return hasWork(waitingBucket) && (exchange == null || !router.waitsForSpace(exchange));
    }

    /** Whether a timer that is due must wait for disk space, or behind others that have. */
    private boolean mustWait(Destination target, long timerId) {
        return !(target instanceof Mailbox)
                && (hasWorkIn(Timers.Slot.waitingFor(timerId)) || router.waitsForSpace(target));
    }

    private boolean hasWorkIn(Timers.Slot slot) {
        Timers.Bucket bucket = table.timers.find(slot);
        return bucket != null && hasWork(bucket);
    }

    private boolean hasWork(Timers.Bucket bucket) {
        return damagedTo.isEmpty() || nextOffset(bucket) < bucket.sequence().endOffset();
    }

    private long nextOffset(Timers.Bucket bucket) {
        return bucket.sequence().nextKept(damagedTo.isEmpty() ? 0 : damagedTo.getOrDefault(bucket.id(), 0L));
    }

    /** Returns false, having done nothing, if it must wait for the disk. */
    private boolean takeFirst(Timers.Bucket bucket) throws IOException {
        // A bucket is read once and whole, and every wait for the disk makes the timers behind it late.
        SequenceReader reader = readers.computeIfAbsent(
                bucket.id(), id -> newReader(bucket.sequence()).eager());
        long offset = nextOffset(bucket);
        Entry entry = null;
        try {
            entry = reader.entry(offset);
            return entry != null && take(bucket, reader, offset, entry);
        } catch (DamageException reported) {
            retryAtMillis = uptimeMillis() + RETRY_MILLIS;
            damagedTo.put(
                    bucket.id(),
                    entry == null ? bucket.sequence().pageOf(offset).endOffset() : offset + 1);
            wakeAfter(RETRY_MILLIS);
            return true;
        }
    }

    private boolean take(Timers.Bucket bucket, SequenceReader reader, long offset, Entry entry) throws IOException {
        // The timers of what a user has deleted go with it.
        long timerId = Timers.targetOf(entry.tag());
        Destination target = table.targetOf(timerId);
        boolean isTimed = target != null && !bucket.slot().isWaiting();
        if (isTimed && bucket.slot().level() > 0) {
            set(entry, bucket.slot().level());
        } else if (target != null && isTimed && mustWait(target, timerId)) {
            put(entry, Timers.Slot.waitingFor(timerId));
        } else if (target instanceof Mailbox channel && channel.kind() == Address.Kind.CHANNEL) {
            // A retry comes back unread, unless it may be one that its channel has set aside.
            if (blobs.knowsOfDamage()) {
                SequenceReader.Item item = reader.item(offset, entry);
                if (item == null) {
                    return false;
                }
                blobs.readToDeliver(entry, item);
            }
            appender.appendStamped(
                    channel, Mailbox.RETRY_LANE, entry.moved(entry.timeMillis(), 0, Timers.detailOf(entry.tag())));
        } else if (target != null) {
            SequenceReader.Item item = reader.item(offset, entry);
            if (item == null) {
                return false;
            }
            fire(target, entry, blobs.read(entry, item));
        }
        recorder.record(new DelayChanges.TimerTaken(table, bucket, offset, entry.bodyBytes(), entry.tag()));
        if (bucket.sequence().size() == 0) {
            readers.remove(bucket.id());
        }
        return true;
    }

    private void fire(Destination target, Entry entry, Message message) {
        Envelope envelope = message.envelope();
        int detail = Timers.detailOf(entry.tag());
        if (!(target instanceof Mailbox mailbox)) {
            router.routeDelayed(target, message, entry);
        } else if (mailbox.kind() == Address.Kind.TOPIC) {
            // It has no such partition only if salvage has lost the record that added it.
            appender.append(mailbox, Math.floorMod(detail, mailbox.sequences().size()), entry, envelope);
        } else {
            long deadlineMillis =
                    envelope.ttlMillis() == Envelope.NO_TTL ? 0 : entry.timeMillis() + envelope.ttlMillis();
            appender.appendStamped(
                    mailbox,
                    appender.laneFor(mailbox, envelope),
                    entry.moved(entry.timeMillis(), deadlineMillis, detail));
        }
    }
}
