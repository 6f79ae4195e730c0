package dev.braidmq.engine.damage;

import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;

/** The record by which entries are given up that have no other way to go unread. Damage itself is no durable state. */
@Durable
public final class DamageTable implements DurableState {
    /** An operator gave up pending dead letters, prepared messages, or entries of an index of keys. */
    record GivenUp(Sequence sequence, OffsetSet offsets, long bodyBytes) implements Change {
        static final int TYPE = 190;

        static GivenUp read(FieldReader in, Index index) {
            long id = in.number();
            Sequence sequence = index.find(id);
            if (sequence == null) {
                throw new IllegalArgumentException("there is no sequence " + id);
            }
            return new GivenUp(sequence, OffsetSet.read(in), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            offsets.writeTo(out.number(sequence.id()));
            out.number(bodyBytes);
        }

        @Override
        public void apply() {
            sequence.release(offsets, bodyBytes);
        }
    }

    private final Index index;

    public DamageTable(Index index) {
        this.index = index;
    }

    @Override
    public void register(RecordTypes types) {
        types.add(GivenUp.TYPE, in -> GivenUp.read(in, index));
    }

    @Override
    public void snapshot(Snapshot changes) {}
}
