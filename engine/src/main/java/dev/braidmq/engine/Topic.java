package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.routing.KeyHash;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.Sequence;
import java.util.List;
import java.util.stream.IntStream;

/** A mailbox that keeps its messages for a time or up to a size, whoever has read them: a sequence for each partition. */
final class Topic extends Mailbox {
    private final List<Sequence> partitions;

    Topic(long id, Vhost vhost, String name, QueueSpec spec, Index index) {
        super(id, vhost, name, spec);
        this.partitions = IntStream.range(0, settings.partitions())
                .mapToObj(lane -> index.open(sequenceId(lane)))
                .toList();
    }

    Sequence partition(int lane) {
        if (lane >= partitions.size()) {
            throw new IllegalArgumentException(describe() + " has no partition " + lane);
        }
        return partitions.get(lane);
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
        partition.append(offset, entry.moved(timeMillis, 0, entry.tag()));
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
