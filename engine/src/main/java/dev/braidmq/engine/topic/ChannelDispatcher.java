package dev.braidmq.engine.topic;

import dev.braidmq.engine.delivery.Lease;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.mailbox.Appender;
import dev.braidmq.engine.mailbox.QueueEntries;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.QueueDispatcher;
import dev.braidmq.engine.queue.Verdicts;
import dev.braidmq.engine.runtime.Backoff;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Serves a channel's consumers as a queue's are served, but for what becomes of messages that come back, and how they
 * are named.
 */
public final class ChannelDispatcher extends QueueDispatcher {

    /** How often a channel's message goes back to its old place, which keeps order across a consumer's restart. */
    private static final int RETURNS_IN_PLACE = 2;

    private final Channel channel;
    private final ChannelPicker picker;
    private final Appender appender;
    private final Traffic topicTraffic;

    /** When the lanes that have stopped at damage are tried again. */
    private long retryAtMillis = Durations.NEVER;

    public ChannelDispatcher(Services services, Appender appender, Channel channel, Runnable deleteChannel) {
        this(services, appender, channel, new ChannelPicker(channel), deleteChannel);
    }

    private ChannelDispatcher(
            Services services, Appender appender, Channel channel, ChannelPicker picker, Runnable deleteChannel) {
        super(services, channel, picker, deleteChannel);
        this.picker = picker;
        this.channel = channel;
        this.appender = appender;
        this.topicTraffic = services.statistics().trafficOf(channel.topic());
    }
    /** A channel has no delivery limit, so a message that keeps coming back must make way for the others, unless it waits anyway or must keep its place. */
    @Override
    protected void settle(Lease lease, Verdict verdict) {
        Cursor cursor = verdict.requeues()
                        && lease.returnCount() >= RETURNS_IN_PLACE
                        && !Verdicts.backsOff(channel, verdict)
                        && !Verdicts.keepsPlaces(channel)
                ? Verdicts.cursorIfKept(channel, lease)
                : null;
        if (cursor == null) {
            super.settle(lease, verdict);
            return;
        }
        Entry again = lease.entry().moved(QueueEntries.firstMillis(lease.entry()), 0, lease.returnCount() + 1L);
        appender.appendStamped(channel, Channel.RETRY_LANE, again);
        services.progress().settle(cursor, lease.offset(), lease.bodyBytes());
    }

    @Override
    protected void run() {
        if (retryAtMillis != Durations.NEVER) {
            if (uptimeMillis() < retryAtMillis) {
                wakeAfter(retryAtMillis - uptimeMillis());
            } else {
                retryAtMillis = Durations.NEVER;
                picker.resumeAll();
            }
        }
        super.run();
    }

    /** Order holds within a partition, so only that one stops. A retry has no order, and is set aside among the timers. */
    @Override
    protected boolean passOver(Cursor damaged) {
        Entry retry = damaged.lane() == Channel.RETRY_LANE ? headIfAtHand(damaged) : null;
        if (retry != null) {
            services.verdicts().deferAgain(damaged, damaged.head(), retry, Backoff.MAX_MILLIS);
            return true;
        }
        retryAtMillis = Math.min(retryAtMillis, uptimeMillis() + RETRY_MILLIS);
        wakeAfter(RETRY_MILLIS);
        return picker.stopAtHead(damaged);
    }

    private @Nullable Entry headIfAtHand(Cursor cursor) {
        try {
            return readerOf(cursor.sequence()).entry(cursor.head());
        } catch (IOException reported) {
            return null;
        }
    }

    /** Its consumers name a message by its address. Were it in the topic twice, the next number is no other's. */
    @Override
    protected long tagFor(Leases leases, Entry entry) {
        long tag = entry.blob().address();
        while (leases.holds(tag)) {
            tag++;
        }
        return tag;
    }

    @Override
    protected void count(Traffic.Event event) {
        super.count(event);
        topicTraffic.count(event, 1, uptimeMillis());
    }
}
