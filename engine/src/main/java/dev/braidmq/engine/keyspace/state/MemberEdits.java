package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.List;
import java.util.function.Consumer;

/** Edits of hashes, sets and sorted sets. The serials of their slots are not logged. */
public final class MemberEdits {
    private MemberEdits() {}

    public record FieldsSet(List<ScanTable.Slot<Payload>> fields) implements Edit {
        static FieldsSet read(FieldReader in) {
            return new FieldsSet(in.list(field -> new ScanTable.Slot<>(Bytes.read(in), Payload.read(in), 0)));
        }

        @Override
        public EditType type() {
            return EditType.FIELDS_SET;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(fields.size());
            fields.forEach(field -> field.value().writeTo(out.bytes(field.name().array())));
        }

        @Override
        public void prepare(Database database, Bytes key) {
            if (database.get(key) instanceof HashValue value && value.extent != null) {
                fields.forEach(field -> value.prepare(field.name(), field.value()));
            }
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            HashValue hash = database.require(key, HashValue.class);
            fields.forEach(field -> hash.put(field.name(), field.value()));
        }

        @Override
        public void forEachHeld(Consumer<Held> visitor) {
            fields.forEach(field -> field.value().forEachHeld(visitor));
        }
    }

    public record MembersAdded(List<ScanTable.Slot<Boolean>> members) implements Edit {
        static MembersAdded read(FieldReader in) {
            return new MembersAdded(in.list(member -> new ScanTable.Slot<>(Bytes.read(in), true, 0)));
        }

        @Override
        public EditType type() {
            return EditType.MEMBERS_ADDED;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(members.size());
            members.forEach(member -> out.bytes(member.name().array()));
        }

        @Override
        public void prepare(Database database, Bytes key) {
            if (database.get(key) instanceof SetValue value && value.extent != null) {
                members.forEach(member -> value.prepare(member.name(), member.value()));
            }
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            SetValue set = database.require(key, SetValue.class);
            members.forEach(member -> set.put(member.name(), true));
        }
    }

    public record ScoresSet(List<ScanTable.Slot<Scored>> members) implements Edit {
        static ScoresSet read(FieldReader in) {
            return new ScoresSet(in.list(member -> slotOf(Bytes.read(in), Double.longBitsToDouble(in.number()))));
        }

        public static ScanTable.Slot<Scored> slotOf(Bytes member, double score) {
            if (Double.isNaN(score)) {
                throw new IllegalArgumentException("a score must be a number");
            }
            return new ScanTable.Slot<>(member, new Scored(member, score), 0);
        }

        @Override
        public EditType type() {
            return EditType.SCORES_SET;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(members.size());
            members.forEach(member -> out.bytes(member.name().array())
                    .number(Double.doubleToLongBits(member.value().score())));
        }

        @Override
        public void prepare(Database database, Bytes key) {
            if (database.get(key) instanceof SortedSetValue value && value.extent != null) {
                members.forEach(member -> value.prepare(member.name(), member.value()));
            }
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            SortedSetValue set = database.require(key, SortedSetValue.class);
            members.forEach(member -> set.put(member.name(), member.value()));
        }
    }

    public record MemberRemoved(Bytes name) implements Edit {

        @Override
        public EditType type() {
            return EditType.MEMBER_REMOVED;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.bytes(name.array());
        }

        @Override
        public void prepare(Database database, Bytes key) {
            if (database.get(key) instanceof Members<?> value) {
                value.prepare(name, null);
            }
        }

        @Applies
        @Override
        public void applyTo(Database database, Bytes key) {
            database.require(key, Members.class).remove(name);
        }
    }
}
