package dev.braidmq.engine.state;

import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;

/** Whether the state came from an older format, and has yet to be upgraded. */
@Durable
public final class UpgradeState implements DurableState {
    /**
     * Records of an older format have been applied. A checkpoint that a follower or a salvage writes remembers that.
     */
    public record Pending(UpgradeState upgrade, int fromFormat) implements Change {
        static final int TYPE = 110;

        static Pending read(FieldReader in, UpgradeState upgrade) {
            return new Pending(upgrade, in.integer());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(fromFormat);
        }

        @Override
        public void apply() {
            upgrade.fromFormat = fromFormat;
        }
    }

    /** No record of an older format follows, so times in queues are in order from here on. */
    public record Finished(UpgradeState upgrade) implements Change {
        static final int TYPE = 111;

        static Finished read(FieldReader in, UpgradeState upgrade) {
            return new Finished(upgrade);
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {}

        @Override
        public void apply() {
            upgrade.finish();
        }
    }

    private final DestinationTable destinations;

    /** The older format, until its upgrade has been recorded, and otherwise 0. */
    private int fromFormat;

    UpgradeState(DestinationTable destinations) {
        this.destinations = destinations;
    }

    public boolean isPending() {
        return fromFormat != 0;
    }

    @Override
    public void register(RecordTypes types) {
        types.add(Pending.TYPE, in -> Pending.read(in, this));
        types.add(Finished.TYPE, in -> Finished.read(in, this));
    }

    @Override
    public void snapshot(Snapshot changes) {
        if (isPending()) {
            changes.add(new Pending(this, fromFormat));
        }
    }

    @Applies
    private void finish() {
        fromFormat = 0;
        for (Queue queue : destinations.all(Queue.class)) {
            queue.sequences().forEach(lane -> lane.setUnorderedBelow(lane.endOffset()));
        }
        // An older log tells of a deleted queue of a topic's name, and its checkpoint does not. Nodes must agree.
        for (Topic topic : destinations.all(Topic.class)) {
            if (!topic.vhost().hasQueue(topic.name())) {
                topic.setRole(topic.isMadeOnFirstUse() ? StreamRole.SHARED : StreamRole.DECLARED);
            }
        }
    }
}
