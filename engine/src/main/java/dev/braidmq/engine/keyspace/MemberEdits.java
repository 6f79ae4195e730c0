package dev.braidmq.engine.keyspace;

import dev.braidmq.store.Held;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;
import java.util.function.Consumer;

/**
 * Edits of hashes, sets and sorted sets. They hold slots so that a checkpoint can share those; serials are not logged.
 */
final class MemberEdits {
    private MemberEdits() {}

    record FieldsSet(List<Table.Slot<Datum>> fields) implements Edit {
        static FieldsSet read(FieldReader in) {
            return new FieldsSet(in.list(field -> new Table.Slot<>(Bytes.read(in), Datum.read(in), 0)));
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
        public void applyTo(Database database, Bytes key) {
            Members.OfHash hash = database.require(key, Members.OfHash.class);
            fields.forEach(field -> hash.put(field.name(), field.value()));
        }

        @Override
        public void forEachHeld(Consumer<Held> visitor) {
            fields.forEach(field -> field.value().forEachHeld(visitor));
        }
    }

    record MembersAdded(List<Table.Slot<Boolean>> members) implements Edit {
        static MembersAdded read(FieldReader in) {
            return new MembersAdded(in.list(member -> new Table.Slot<>(Bytes.read(in), true, 0)));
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
        public void applyTo(Database database, Bytes key) {
            Members.OfSet set = database.require(key, Members.OfSet.class);
            members.forEach(member -> set.put(member.name(), true));
        }
    }

    record ScoresSet(List<Table.Slot<Scored>> members) implements Edit {
        static ScoresSet read(FieldReader in) {
            return new ScoresSet(in.list(member -> slotOf(Bytes.read(in), Double.longBitsToDouble(in.number()))));
        }

        static Table.Slot<Scored> slotOf(Bytes member, double score) {
            if (Double.isNaN(score)) {
                throw new IllegalArgumentException("a score must be a number");
            }
            return new Table.Slot<>(member, new Scored(member, score), 0);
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
        public void applyTo(Database database, Bytes key) {
            Members.OfSortedSet set = database.require(key, Members.OfSortedSet.class);
            members.forEach(member -> set.put(member.name(), member.value()));
        }
    }

    record MemberRemoved(Bytes name) implements Edit {

        @Override
        public EditType type() {
            return EditType.MEMBER_REMOVED;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.bytes(name.array());
        }

        @Override
        public void applyTo(Database database, Bytes key) {
            database.require(key, Members.class).remove(name);
        }
    }
}
