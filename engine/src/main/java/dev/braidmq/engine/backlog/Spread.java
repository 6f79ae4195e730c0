package dev.braidmq.engine.backlog;

import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.GroupChanges;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.topic.SpreadChanges;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicRetention;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.KeyHash;
import dev.braidmq.engine.value.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Deals a group's backlog over new partitions, so that more consumers can work on it. Messages of one key go to one
 * partition, in their order. Those that lack the key stay with the others from their partition that do.
 *
 * <p>Only entries are copied, to lanes that are no partitions yet, while the group gets nothing. One last record makes them
 * partitions, so a crash before that leaves everything as it was. See {@link SpreadChanges.Finished} for what follows.
 */
final class Spread extends BacklogJob<Long> {

    private final ConsumerOffsets offsets;
    private final GroupServices groups;
    private final Topic topic;
    private final int partitions;
    private final int firstNew;
    private final BacklogScan scan;
    private final OrderKey order;
    private long count;
    private long keyedCount;
    private long copiedBytes;

    @SuppressWarnings("this-escape") // The callback runs later.
    Spread(BacklogServices services, ConsumerOffsets offsets, int partitions, OrderKey order) {
        super(services);
        this.groups = services.groups();
        this.order = order;
        this.offsets = offsets;
        this.topic = offsets.topic();
        this.partitions = partitions;
        this.firstNew = topic.partitionCount();
        if (partitions <= firstNew || partitions > TopicShape.MAX_PARTITIONS) {
            throw Refusal.precondition(topic.vhost().describeTopic(topic.name()) + " has " + firstNew
                    + " partitions; ask for more, up to " + TopicShape.MAX_PARTITIONS);
        }
        if (offsets.isPopped()) {
            throw Refusal.precondition(offsets.group().describe()
                    + " reads by POP, so its consumers share every partition already; add consumers instead");
        }
        groups.coordinator().requireNotSpreading(topic);
        groups.coordinator().requireSpreadFinished(offsets);
        services.widening().requireKeepsOrder(topic, partitions);
        groups.budget().requireRoom(topic.priceOfWidening(partitions), "more partitions");
        groups.commits().recordHeldBack(offsets);
        this.scan = new BacklogScan(services.store(), services.blobs(), topic, offsets, this::wake);
        scan.fixEnds(false);
    }

    @Override
    void acquire() {
        groups.coordinator().beginSpread(offsets);
    }

    @Override
    void release() {
        groups.coordinator().endSpread(topic);
        if (!topic.isDeleted() && !services.recorder().isStopping()) {
            if (topic.partitionCount() < partitions) {
                services.recorder().record(new SpreadChanges.Abandoned(topic));
            }
            groups.wakeReaders(topic);
        }
    }

    @Override
    void work() throws IOException {
        if (!offsets.exists() || services.store().isLowOnSpace()) {
            throw Refusal.precondition("nothing was spread, as "
                    + (offsets.exists() ? Admission.REFUSE_DISK_FULL.reason() : "the topic or the group was deleted"));
        }
        for (; !slice().isOver(); slice().spend(Slice.DECISION)) {
            BacklogScan.Item item = beginStep() ? scan.next() : null;
            if (item == null && scan.hasEnded()) {
                complete();
            }
            Message message = item == null ? null : scan.read(item);
            if (item == null || message == null) {
                return;
            }
            int lane = firstNew + Math.floorMod(hashOf(item, message.envelope()), partitions - firstNew);
            services.recorder()
                    .record(new SpreadChanges.Staged(
                            topic, lane, topic.spreadCopies().stagedEndOffset(lane), item.entry()));
            scan.pass(item);
            count++;
            copiedBytes += item.entry().bodyBytes();
        }
        postpone();
    }

    /** The broker never learns what a producer's queue selector was given, and a wrong guess would reorder messages. */
    private long hashOf(BacklogScan.Item item, Envelope envelope) {
        if (order.unordered()) {
            return count;
        }
        String key = services.blobs().dialectOf(envelope).orderKey(envelope, order.property());
        if (key != null) {
            keyedCount++;
            return KeyHash.of(key);
        }
        if (order.property() == null) {
            throw Refusal.precondition("nothing was spread, as message " + item.id()
                    + " has no sharding key; name the property whose values must stay in order (--order-by), or say"
                    + " that there is none (--unordered)");
        }
        return item.lane().number;
    }

    private void complete() {
        if (count > 0 && keyedCount == 0 && !order.unordered()) {
            throw Refusal.precondition("nothing was spread, as no message has the property '" + order.property()
                    + "'; braid peek shows those that they have");
        }
        services.widening().requireKeepsOrder(topic, partitions);
        long excessBytes = TopicRetention.excessBytes(topic) + copiedBytes;
        if (excessBytes > 0) {
            throw Refusal.precondition("nothing was spread, as the copies would take "
                    + topic.vhost().describeTopic(topic.name()) + " over its max-length-bytes; raise that by at least "
                    + excessBytes + " bytes");
        }
        Map<Integer, Long> ceilings = new TreeMap<>();
        scan.lanes.forEach(lane -> ceilings.put(lane.number, lane.endOffset));
        services.recorder()
                .record(new SpreadChanges.Finished(topic, offsets.group().name(), partitions));
        for (int lane = 0; lane < partitions; lane++) {
            long offset = lane < firstNew ? scan.lanes.get(lane).endOffset : 0;
            ceilings.putIfAbsent(lane, topic.endOffset(lane));
            groups.commits().record(offsets.group(), topic, lane, offset, lane < firstNew);
        }
        services.recorder().record(new GroupChanges.BarrierSet(offsets, List.copyOf(ceilings.values())));
        services.widening().widened(topic, firstNew);
        finish(count);
    }
}
