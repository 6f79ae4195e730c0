package dev.braidmq.engine;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;

/** Changes that say whether a state that came from an older format has been upgraded. */
final class UpgradeChanges {
    private UpgradeChanges() {}

    /** In a checkpoint that a follower or a salvage wrote, remembers that the upgrade is yet to come. */
    record Pending(int fromFormat) implements Change {
        static Pending read(FieldReader in, State state) {
            return new Pending(in.integer());
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(fromFormat);
        }

        @Override
        public void applyTo(State state) {
            state.upgradeFromFormat = fromFormat;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.UPGRADE_PENDING;
        }
    }

    /** In a checkpoint, the start of a queue's lane that format 1 wrote, where times may go back. */
    record UnorderedTimes(Queue queue, int lane, long endOffset) implements Change {
        static UnorderedTimes read(FieldReader in, State state) {
            return new UnorderedTimes(
                    state.require(in.number(), Queue.class), MessageChanges.readLane(in), in.number());
        }

        /** Adds one for each of a queue's own lanes that still keeps such entries. */
        static void snapshot(Queue queue, List<Change> changes) {
            for (Cursor cursor : queue.cursors) {
                if (cursor.sequence.nextKept(0) < cursor.sequence.unorderedBelow()) {
                    changes.add(new UnorderedTimes(queue, cursor.lane, cursor.sequence.unorderedBelow()));
                }
            }
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(queue.id).number(lane).number(endOffset);
        }

        @Override
        public void applyTo(State state) {
            queue.cursor(lane).sequence.setUnorderedBelow(endOffset);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.UNORDERED_TIMES;
        }
    }

    /** No record of an older format follows, so times in queues are in order from here on. */
    record Finished() implements Change {
        static Finished read(FieldReader in, State state) {
            return new Finished();
        }

        @Override
        public void writeTo(FieldWriter out) {}

        @Override
        public void applyTo(State state) {
            state.upgradeFromFormat = 0;
            state.vhosts.values().stream()
                    .flatMap(vhost -> vhost.mailboxes().stream())
                    .filter(Queue.class::isInstance)
                    .flatMap(queue -> queue.sequences().stream())
                    .forEach(lane -> lane.setUnorderedBelow(lane.endOffset()));
            state.vhosts.values().forEach(vhost -> vhost.topics.values().forEach(Finished::forgetFormerQueue));
        }

        /** A format 1 log tells of a deleted queue of a topic's name, and a checkpoint does not. Nodes must agree. */
        private static void forgetFormerQueue(Topic topic) {
            if (!topic.vhost.queues.containsKey(topic.name)) {
                topic.role = topic.madeOnFirstUse ? StreamRole.SHARED : StreamRole.DECLARED;
            }
        }

        @Override
        public ChangeType kind() {
            return ChangeType.UPGRADE_FINISHED;
        }
    }
}
