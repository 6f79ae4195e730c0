package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.keyspace.data.StreamMetadata;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;

/** Edits of what a stream has besides its entries. */
public final class StreamEdits {
    private StreamEdits() {}

    public record MetadataSet(StreamMetadata metadata) implements Edit {
        static MetadataSet read(FieldReader in) {
            return new MetadataSet(new StreamMetadata(StreamId.read(in), StreamId.read(in), in.number()));
        }

        @Override
        public EditType type() {
            return EditType.METADATA_SET;
        }

        @Override
        public void writeTo(FieldWriter out) {
            metadata.maxDeletedId().writeTo(metadata.lastId().writeTo(out)).number(metadata.entriesAdded());
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.require(key, StreamValue.class).metadata = metadata;
        }
    }

    /** A group was made, or has read on. */
    public record GroupSet(Bytes name, StreamId lastId, long entriesRead) implements Edit {

        @Override
        public EditType type() {
            return EditType.GROUP_SET;
        }

        @Override
        public void writeTo(FieldWriter out) {
            lastId.writeTo(out.bytes(name.array())).number(entriesRead);
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            StreamValue.Group group = database.require(key, StreamValue.class).openGroup(name);
            group.lastId = lastId;
            group.entriesRead = entriesRead;
        }

        @Override
        public boolean sparesWatches() {
            return true;
        }
    }

    public record GroupRemoved(Bytes name) implements Edit {

        @Override
        public EditType type() {
            return EditType.GROUP_REMOVED;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.bytes(name.array());
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.require(key, StreamValue.class).removeGroup(name);
        }

        @Override
        public boolean sparesWatches() {
            return true;
        }
    }

    public record ConsumerSeen(Bytes group, Bytes name, long millis) implements Edit {

        @Override
        public EditType type() {
            return EditType.CONSUMER_SEEN;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.bytes(group.array()).bytes(name.array()).number(millis);
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            StreamValue stream = database.require(key, StreamValue.class);
            stream.openConsumer(stream.group(group), name).seenMillis = millis;
        }

        @Override
        public boolean isQuiet() {
            return true;
        }
    }

    /** Its pending entries went with it. */
    public record ConsumerRemoved(Bytes group, Bytes name) implements Edit {

        @Override
        public EditType type() {
            return EditType.CONSUMER_REMOVED;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.bytes(group.array()).bytes(name.array());
        }

        @Override
        public void prepare(Database database, Bytes key) {
            if (database.get(key) instanceof StreamValue stream && stream.extent != null) {
                stream.prepareToRemove(group, name);
            }
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            StreamValue stream = database.require(key, StreamValue.class);
            stream.removeConsumer(stream.group(group), name);
        }

        @Override
        public boolean isQuiet() {
            return true;
        }
    }

    public record PendingSet(Bytes group, PendingEntry pending) implements Edit {
        static PendingSet read(FieldReader in) {
            return new PendingSet(
                    Bytes.read(in), new PendingEntry(StreamId.read(in), Bytes.read(in), in.number(), in.number()));
        }

        @Override
        public EditType type() {
            return EditType.PENDING_SET;
        }

        @Override
        public void writeTo(FieldWriter out) {
            pending.id()
                    .writeTo(out.bytes(group.array()))
                    .bytes(pending.consumer().array());
            out.number(pending.deliveredMillis()).number(pending.deliveryCount());
        }

        @Override
        public void prepare(Database database, Bytes key) {
            if (database.get(key) instanceof StreamValue stream && stream.extent != null) {
                stream.prepare(group, pending.id(), pending.consumer());
            }
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            StreamValue stream = database.require(key, StreamValue.class);
            stream.setPending(stream.group(group), pending);
        }

        @Override
        public boolean isQuiet() {
            return true;
        }
    }

    public record PendingRemoved(Bytes group, StreamId id) implements Edit {

        @Override
        public EditType type() {
            return EditType.PENDING_REMOVED;
        }

        @Override
        public void writeTo(FieldWriter out) {
            id.writeTo(out.bytes(group.array()));
        }

        @Override
        public void prepare(Database database, Bytes key) {
            if (database.get(key) instanceof StreamValue stream && stream.extent != null) {
                stream.prepare(group, id, null);
            }
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            StreamValue stream = database.require(key, StreamValue.class);
            stream.removePending(stream.group(group), id);
        }

        @Override
        public boolean isQuiet() {
            return true;
        }
    }
}
