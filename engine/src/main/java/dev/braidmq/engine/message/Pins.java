package dev.braidmq.engine.message;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.log.BlobRef;

/** The blobs that are staged. The store's index holds them, and puts them in a checkpoint itself. */
@Durable
public final class Pins implements DurableState {
    /** A blob was staged: a part of a body still arriving, or a message of an open transaction. */
    record Pinned(Index index, BlobRef blob) implements Change {
        static final int TYPE = 3;

        static Pinned read(FieldReader in, Index index) {
            return new Pinned(index, new BlobRef(in.number(), in.integer()));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(blob.address()).number(blob.sizeBytes());
        }

        @Override
        public void apply() {
            index.pin(blob);
        }
    }

    /** A staged blob was published or given up. */
    record Unpinned(Index index, BlobRef blob) implements Change {
        static final int TYPE = 4;

        static Unpinned read(FieldReader in, Index index) {
            return new Unpinned(index, new BlobRef(in.number(), in.integer()));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(blob.address()).number(blob.sizeBytes());
        }

        @Override
        public void apply() {
            index.unpin(blob);
        }
    }

    private final Index index;

    public Pins(Index index) {
        this.index = index;
    }

    @Override
    public void register(RecordTypes types) {
        types.add(Pinned.TYPE, in -> Pinned.read(in, index));
        types.add(Unpinned.TYPE, in -> Unpinned.read(in, index));
    }

    @Override
    public void snapshot(Snapshot changes) {}

    @Applies
    @Override
    public void startEpoch() {
        index.unpinAll();
    }
}
