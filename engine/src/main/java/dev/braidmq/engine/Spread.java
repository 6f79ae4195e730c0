package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.routing.KeyHash;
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
final class Spread extends Job<Long> {
    private final Position position;
    private final Topic topic;
    private final int partitions;
    private final int firstNew;
    private final Walk walk;
    private final OrderKey order;
    private long count;
    private long keyedCount;
    private long copiedBytes;

    @SuppressWarnings("this-escape") // The callback runs later.
    Spread(Session session, Position position, int partitions, OrderKey order) {
        super(session);
        this.order = order;
        this.position = position;
        this.topic = position.topic;
        this.partitions = partitions;
        this.firstNew = topic.partitionCount();
        if (partitions <= firstNew || partitions > TopicShape.MAX_PARTITIONS) {
            throw Refusal.precondition(session.vhost.describeTopic(topic.name) + " has " + firstNew
                    + " partitions; ask for more, up to " + TopicShape.MAX_PARTITIONS);
        }
        topic.requireNotSpreading();
        position.requireSpreadFinished();
        session.partitions().requireWideningKeepsOrder(topic, partitions);
        position.recordProposed(core);
        this.walk = new Walk(core, topic, position, this::wake);
        walk.fixEnds(false);
    }

    @Override
    void acquire() {
        topic.spreading = position;
    }

    @Override
    void release() {
        topic.spreading = null;
        if (!topic.deleted && !core.stopping) {
            if (topic.partitionCount() < partitions) {
                core.record(new SpreadChanges.Abandoned(topic));
            }
            topic.feed(core).wakeAllWaiting();
        }
    }

    @Override
    void work() throws IOException {
        if (!position.exists() || core.store.isLowOnSpace()) {
            throw Refusal.precondition("nothing was spread, as "
                    + (position.exists() ? "the broker is low on disk space" : "the topic or the group was deleted"));
        }
        for (int steps = 0; steps < Chore.SLICE; steps++) {
            Walk.Stop stop = beginStep() ? walk.next() : null;
            if (stop == null && walk.hasEnded()) {
                complete();
            }
            Message message = stop == null ? null : walk.read(stop);
            if (stop == null || message == null) {
                return;
            }
            int lane = firstNew + Math.floorMod(hashOf(stop, message.envelope()), partitions - firstNew);
            core.record(new SpreadChanges.Staged(topic, lane, topic.stagedEndOffset(lane), stop.entry()));
            walk.pass(stop);
            count++;
            copiedBytes += stop.entry().bodyBytes();
        }
        postpone();
    }

    /** The broker never learns what a producer's queue selector was given, and a wrong guess would reorder messages. */
    private long hashOf(Walk.Stop stop, Envelope envelope) {
        if (order.unordered()) {
            return count;
        }
        String key = core.dialectOf(envelope).orderKey(envelope, order.property());
        if (key != null) {
            keyedCount++;
            return KeyHash.of(key);
        }
        if (order.property() == null) {
            throw Refusal.precondition("nothing was spread, as message " + stop.id()
                    + " has no sharding key; name the property whose values must stay in order (--order-by), or say"
                    + " that there is none (--unordered)");
        }
        return stop.lane().number;
    }

    private void complete() {
        if (count > 0 && keyedCount == 0 && !order.unordered()) {
            throw Refusal.precondition("nothing was spread, as no message has the property '" + order.property()
                    + "'; braid peek shows those that they have");
        }
        session.partitions().requireWideningKeepsOrder(topic, partitions);
        long excessBytes = topic.excessBytes() + copiedBytes;
        if (excessBytes > 0) {
            throw Refusal.precondition("nothing was spread, as the copies would take "
                    + session.vhost.describeTopic(topic.name) + " over its max-length-bytes; raise that by at least "
                    + excessBytes + " bytes");
        }
        Map<Integer, Long> ceilings = new TreeMap<>();
        walk.lanes.forEach(lane -> ceilings.put(lane.number, lane.endOffset));
        core.record(new SpreadChanges.Finished(topic, position.group.name, partitions));
        for (int lane = 0; lane < partitions; lane++) {
            long offset = lane < firstNew ? walk.lanes.get(lane).endOffset : 0;
            ceilings.putIfAbsent(lane, topic.endOffset(lane));
            core.record(
                    new GroupChanges.Committed(topic, position.group, lane, offset, lane < firstNew, core.nowMillis));
        }
        core.record(new SpreadChanges.BarrierSet(position, List.copyOf(ceilings.values())));
        topic.feed(core).setFence(topic.fences.afterWidening(firstNew, core.nowMillis));
        core.review(topic);
        finish(count);
    }
}
