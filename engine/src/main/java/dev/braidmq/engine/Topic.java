package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.routing.KeyHash;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A mailbox that keeps its messages for a time or up to a size, whoever has read them: a sequence for each partition.
 *
 * <p>It hands each message to its channels as it arrives. While it is paused or has none, messages wait from where
 * that stopped, and a new channel starts there too.
 */
final class Topic extends Mailbox {
    private static final long DECLARED_RETENTION_MILLIS = Duration.ofDays(3).toMillis();
    private static final long FIRST_USE_RETENTION_MILLIS = Duration.ofHours(1).toMillis();

    /** Whether it was made by being used, as NSQ's topics are, and not declared. */
    final boolean madeOnFirstUse;

    final Map<String, Channel> channels = new TreeMap<>();

    private final List<Sequence> partitions;
    private final long[] stoppedAt;

    Topic(long id, Vhost vhost, String name, QueueSpec spec, boolean madeOnFirstUse, Index index) {
        super(id, vhost, name, spec);
        this.madeOnFirstUse = madeOnFirstUse;
        this.partitions = IntStream.range(0, settings.partitions())
                .mapToObj(lane -> index.open(sequenceId(lane)))
                .toList();
        this.stoppedAt = new long[partitions.size()];
    }

    Sequence partition(int lane) {
        if (lane >= partitions.size()) {
            throw new IllegalArgumentException(describe() + " has no partition " + lane);
        }
        return partitions.get(lane);
    }

    /** Returns the offset below which a partition's messages have been handed to channels. */
    long handedTo(int lane) {
        return paused || channels.isEmpty() ? stoppedAt[lane] : partition(lane).endOffset();
    }

    List<Long> handedTo() {
        return IntStream.range(0, stoppedAt.length).mapToObj(this::handedTo).toList();
    }

    /** Returns how many messages wait to be handed to channels. */
    long waitingCount() {
        return IntStream.range(0, stoppedAt.length)
                .mapToLong(lane -> endOffset(lane) - handedTo(lane))
                .sum();
    }

    long maxAgeMillis() {
        if (settings.maxAgeMillis() != QueueSettings.NONE) {
            return settings.maxAgeMillis();
        }
        return madeOnFirstUse ? FIRST_USE_RETENTION_MILLIS : DECLARED_RETENTION_MILLIS;
    }

    /** Whether age spares what channels have yet to finish. An age that was asked for spares nothing. */
    boolean keepsUnfinished() {
        return settings.maxAgeMillis() == QueueSettings.NONE && (madeOnFirstUse || !channels.isEmpty());
    }

    /** Returns the first kept offset, at or after one, that every channel has finished; or the end. */
    long nextFinished(int lane, long from) {
        Sequence partition = partition(lane);
        long offset = from;
        for (long before = -1; offset != before; ) {
            before = offset;
            offset = partition.nextKept(offset);
            for (Channel channel : channels.values()) {
                offset = channel.sharedCursor(lane).nextSettled(offset);
            }
            if (offset >= handedTo(lane)) {
                return partition.endOffset();
            }
        }
        return offset;
    }

    void addChannel(Channel channel) {
        stopAt(handedTo());
        channels.put(channel.name, channel);
    }

    void removeChannel(Channel channel) {
        stopAt(handedTo());
        channels.remove(channel.name);
    }

    @Override
    void setPaused(boolean value) {
        stopAt(handedTo());
        super.setPaused(value);
    }

    void stopAt(List<Long> offsets) {
        for (int lane = 0; lane < Math.min(stoppedAt.length, offsets.size()); lane++) {
            stoppedAt[lane] = offsets.get(lane);
        }
    }

    /** Keeps from every channel, present or future, the messages that wait to be handed over. */
    void skipWaiting() {
        for (int lane = 0; lane < stoppedAt.length; lane++) {
            OffsetSet waiting = OffsetSet.of(handedTo(lane), endOffset(lane));
            for (Channel channel : channels.values()) {
                channel.sharedCursor(lane).skip(waiting);
            }
            stoppedAt[lane] = endOffset(lane);
        }
    }

    /** Removes messages, and counts for each channel those that it had not finished. */
    void trim(int lane, OffsetSet offsets, long bodyBytes) {
        Sequence partition = partition(lane);
        partition.release(offsets, bodyBytes);
        stoppedAt[lane] = Math.max(stoppedAt[lane], partition.nextKept(0));
        for (Channel channel : channels.values()) {
            channel.lostCount += channel.sharedCursor(lane).skip(offsets);
        }
    }

    /** Messages of one routing key share a partition, and so stay in order. */
    @Override
    int laneFor(Envelope envelope) {
        return partitions.size() == 1 ? 0 : Math.floorMod(KeyHash.of(envelope.routingKey()), partitions.size());
    }

    @Override
    long endOffset(int lane) {
        return partition(lane).endOffset();
    }

    /** A lookup by time needs times that never decrease, whatever the clock has done. */
    @Override
    void append(int lane, long offset, Entry entry) {
        Sequence partition = partition(lane);
        long timeMillis = Math.max(entry.timeMillis(), partition.lastTimeMillis());
        partition.append(offset, entry.moved(timeMillis, 0, 0));
    }

    @Override
    List<Sequence> sequences() {
        return partitions;
    }

    @Override
    long messageCount() {
        return partitions.stream().mapToLong(Sequence::size).sum();
    }

    @Override
    boolean needsHousekeeping() {
        return messageCount() > 0;
    }
}
