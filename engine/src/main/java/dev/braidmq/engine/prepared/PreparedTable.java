package dev.braidmq.engine.prepared;

import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;

/**
 * The share of the durable state of prepared messages. They are a sequence of their topic, so the store's index holds
 * them.
 */
@Durable
public final class PreparedTable implements DurableState {
    /** A message was logged that no reader sees until its sender commits it. */
    record Prepared(Topic topic, long offset, Entry entry) implements Change {
        static final int TYPE = 71;

        static Prepared read(FieldReader in, DestinationTable destinations) {
            return new Prepared(destinations.read(in, Topic.class), in.number(), Entry.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            entry.writeTo(out.number(topic.id()).number(offset));
        }

        @Override
        public void apply() {
            topic.openLane(Topic.PREPARED_LANE).append(offset, entry);
        }
    }

    /** A prepared message was rolled back, or was committed by being appended in the same batch. */
    record Resolved(Topic topic, long offset, int bodyBytes) implements Change {
        static final int TYPE = 72;

        static Resolved read(FieldReader in, DestinationTable destinations) {
            return new Resolved(destinations.read(in, Topic.class), in.number(), in.integer());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(topic.id()).number(offset).number(bodyBytes);
        }

        @Override
        public void apply() {
            topic.openLane(Topic.PREPARED_LANE).release(OffsetSet.of(offset, offset + 1), bodyBytes);
        }
    }

    private final DestinationTable destinations;

    public PreparedTable(DestinationTable destinations) {
        this.destinations = destinations;
    }

    @Override
    public void register(RecordTypes types) {
        types.add(Prepared.TYPE, in -> Prepared.read(in, destinations));
        types.add(Resolved.TYPE, in -> Resolved.read(in, destinations));
    }

    @Override
    public void snapshot(Snapshot changes) {}
}
