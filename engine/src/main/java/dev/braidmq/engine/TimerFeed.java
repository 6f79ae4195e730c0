package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets, moves and fires the durable {@link Timers}. A timer leaves its bucket in the batch that acts on it. */
final class TimerFeed extends Chore {
    private static final Logger LOG = LoggerFactory.getLogger(TimerFeed.class);

    private final Core core;

    /** By bucket id, for the buckets that are being worked on. */
    private final Map<Long, SequenceReader> readers = new HashMap<>();

    TimerFeed(Core core) {
        this.core = core;
    }

    /** Sends a logged message to an exchange, topic or channel after a delay. See {@link Timers#tagOf}. */
    void delay(Entry entry, long delayMillis, long targetId, int detail) {
        long tag = Timers.tagOf(targetId, detail);
        set(entry.moved(entry.timeMillis(), core.nowMillis + delayMillis, tag), Timers.LEVELS);
    }

    /** Sets a timer, in a bucket below a level, for an entry's deadline. */
    private void set(Entry entry, int belowLevel) {
        Timers timers = core.state.timers;
        Timers.Slot slot = timers.slotFor(entry.deadlineMillis(), core.nowMillis, belowLevel);
        if (timers.find(slot) == null) {
            core.record(new TimerChanges.BucketAdded(core.state.nextId(), slot));
            core.agenda.wakeAt(this, slot.actionMillis());
        }
        Timers.Bucket bucket = Objects.requireNonNull(timers.find(slot));
        core.record(new TimerChanges.TimerSet(bucket, bucket.sequence().endOffset(), entry));
    }

    @Override
    void run() {
        Timers timers = core.state.timers;
        try {
            for (int steps = 0; steps < SLICE; steps++) {
                Timers.Bucket bucket = timers.mostUrgent(core.nowMillis);
                if (bucket == null) {
                    core.agenda.wakeAt(this, timers.nextActionMillis());
                    return;
                }
                if (!core.beginStep(this, true) || !takeFirst(bucket)) {
                    return;
                }
            }
            core.agenda.postpone(this);
        } catch (IOException e) {
            // The store has reported it. A timer is never skipped, so later ones wait behind it.
            LOG.debug("Timers wait at one that cannot be read", e);
            core.agenda.wakeAt(this, core.nowMillis + RETRY_MILLIS);
        }
    }

    /** Returns false, having done nothing, if it must wait for the disk. */
    private boolean takeFirst(Timers.Bucket bucket) throws IOException {
        SequenceReader reader = readers.computeIfAbsent(bucket.id(), id -> readerOf(bucket));
        long offset = bucket.sequence().nextKept(0);
        Entry entry = reader.entry(offset);
        if (entry == null) {
            return false;
        }
        // The timers of what a user has deleted go with it.
        Destination target = core.state.timerTarget(Timers.targetOf(entry.tag()));
        if (target != null && bucket.slot().level() > 0) {
            set(entry, bucket.slot().level());
        } else if (target instanceof Channel channel) {
            Entry back = entry.moved(entry.timeMillis(), 0, Timers.detailOf(entry.tag()));
            core.arrivals.append(channel, Channel.RETRY_LANE, back);
        } else if (target != null && !fire(target, entry, reader.item(offset, entry))) {
            return false;
        }
        core.record(new TimerChanges.TimerTaken(bucket, offset, entry.bodyBytes(), entry.tag()));
        if (bucket.sequence().size() == 0) {
            readers.remove(bucket.id());
        }
        return true;
    }

    /** A bucket is read once and whole, and every wait for the disk makes the timers behind it late. */
    private SequenceReader readerOf(Timers.Bucket bucket) {
        Runnable onLoaded = () -> core.agenda.wake(this);
        return core.store.reader(bucket.sequence(), onLoaded).eager();
    }

    private boolean fire(Destination target, Entry entry, SequenceReader.@Nullable Item item) {
        if (item == null) {
            return false;
        }
        Message message = core.blobs.read(entry, item);
        if (target instanceof Topic topic) {
            // It has no such partition only if salvage has lost the record that added it.
            int lane = Math.floorMod(Timers.detailOf(entry.tag()), topic.partitionCount());
            topic.feed(core).append(lane, entry, message.envelope());
        } else if (target instanceof Queue queue) {
            long ttlMillis = message.envelope().ttlMillis();
            long deadlineMillis = ttlMillis == Envelope.NO_TTL ? 0 : entry.timeMillis() + ttlMillis;
            Entry back = entry.moved(entry.timeMillis(), deadlineMillis, Timers.detailOf(entry.tag()));
            core.arrivals.append(queue, queue.laneFor(message.envelope()), back);
        } else {
            Routes routes = core.router.route(target.vhost, target.name, core.routable(message.envelope()), false);
            Arrivals.Sender sender = new Arrivals.Sender(
                    target.vhost,
                    UndeliverableNote.exchange(target.name),
                    target.name,
                    UndeliverableReason.DELAYED_NO_ROUTE,
                    UndeliverableReason.DELAYED_TARGET_FULL);
            core.arrivals.forward(message, entry, routes, sender);
        }
        return true;
    }
}
