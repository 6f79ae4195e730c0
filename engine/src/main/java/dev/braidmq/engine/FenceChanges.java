package dev.braidmq.engine;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;

/** Changes to a topic's {@link Fences}. */
final class FenceChanges {
    private FenceChanges() {}

    /** A topic got a fence, or its last one was moved up. */
    record FenceSet(Topic topic, Fences.Fence fence, boolean replacesLast) implements Change {
        static FenceSet read(FieldReader in, State state) {
            return new FenceSet(
                    state.require(in.number(), Topic.class),
                    new Fences.Fence(in.list(FieldReader::number), in.integer(), in.flag(), in.number()),
                    in.flag());
        }

        @Override
        public void writeTo(FieldWriter out) {
            TopicChanges.writeOffsets(out.number(topic.id), fence.ends());
            out.number(fence.oldCount()).flag(fence.late()).number(fence.timeMillis());
            out.flag(replacesLast);
        }

        @Override
        public void applyTo(State state) {
            topic.fences.set(fence, replacesLast);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.FENCE_SET;
        }
    }
}
