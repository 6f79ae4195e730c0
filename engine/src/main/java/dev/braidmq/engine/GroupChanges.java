package dev.braidmq.engine;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;

/** Changes to groups and their positions. */
final class GroupChanges {
    private GroupChanges() {}

    record GroupSet(Vhost vhost, String name, GroupSettings settings, List<String> sources) implements Change {
        static GroupSet read(FieldReader in, State state) {
            return new GroupSet(
                    state.vhost(Fields.readText(in)),
                    Fields.readText(in),
                    new GroupSettings(in.flag(), in.integer()),
                    Fields.readTexts(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name);
            Fields.writeText(out, name);
            Fields.writeTexts(out.flag(settings.enabled()).number(settings.maxRetries()), sources);
        }

        @Override
        public void applyTo(State state) {
            Group group = vhost.groups.computeIfAbsent(name, absent -> new Group(vhost, name));
            group.settings = settings;
            group.sources = sources;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.GROUP_SET;
        }
    }

    record GroupDeleted(Group group) implements Change {
        static GroupDeleted read(FieldReader in, State state) {
            return new GroupDeleted(readGroup(in, state.vhost(Fields.readText(in))));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, group.vhost.name);
            Fields.writeText(out, group.name);
        }

        @Override
        public void applyTo(State state) {
            group.positions.keySet().forEach(topic -> topic.positions.remove(group));
            group.vhost.groups.remove(group.name);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.GROUP_DELETED;
        }
    }

    /** A group's offset in a partition was set: by a reader, or by a reset that readers have yet to follow. */
    record Committed(Topic topic, Group group, int lane, long offset, boolean reset, long seenMillis)
            implements Change {
        static Committed read(FieldReader in, State state) {
            Topic topic = state.require(in.number(), Topic.class);
            return new Committed(
                    topic,
                    readGroup(in, topic.vhost),
                    MessageChanges.readLane(in),
                    in.number(),
                    in.flag(),
                    in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(topic.id), group.name);
            out.number(lane).number(offset).flag(reset).number(seenMillis);
        }

        @Override
        public void applyTo(State state) {
            // The end is short of the offset only when salvaging a log that has lost messages.
            long within = Math.max(0, Math.min(offset, topic.endOffset(lane)));
            Position position =
                    group.positions.computeIfAbsent(topic, absent -> new Position(group, topic, seenMillis));
            topic.positions.put(group, position);
            position.seenMillis = seenMillis;
            Position.Mark mark = position.marks.computeIfAbsent(lane, absent -> new Position.Mark());
            mark.offset = within;
            mark.reset = reset;
            mark.proposed = Position.NONE;
            mark.told = false;
            mark.filteredTo = reset ? 0 : mark.filteredTo;
            mark.readTo = reset ? within : Math.max(mark.readTo, within);
            position.liftBarrierIfReached();
        }

        @Override
        public ChangeType kind() {
            return ChangeType.COMMITTED;
        }
    }

    /** A group that commits nothing was still reading a topic. */
    record Seen(Topic topic, Group group, long seenMillis) implements Change {
        static Seen read(FieldReader in, State state) {
            Topic topic = state.require(in.number(), Topic.class);
            return new Seen(topic, readGroup(in, topic.vhost), in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(topic.id), group.name);
            out.number(seenMillis);
        }

        @Override
        public void applyTo(State state) {
            Position position = group.positions.get(topic);
            if (position != null) {
                position.seenMillis = seenMillis;
            }
        }

        @Override
        public ChangeType kind() {
            return ChangeType.GROUP_SEEN;
        }
    }

    /** In a checkpoint, what a group's offsets do not say of its time in a topic. */
    record PositionRestored(Position position, long sinceMillis, long lostCount) implements Change {
        static PositionRestored read(FieldReader in, State state) {
            return new PositionRestored(readPosition(in, state), in.number(), in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            writePosition(out, position);
            out.number(sinceMillis).number(lostCount);
        }

        @Override
        public void applyTo(State state) {
            position.sinceMillis = sinceMillis;
            position.lostCount = lostCount;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.POSITION_RESTORED;
        }
    }

    /** A group gave up its offsets in a topic, which no longer keeps anything for it. */
    record PositionDeleted(Position position) implements Change {
        static PositionDeleted read(FieldReader in, State state) {
            return new PositionDeleted(readPosition(in, state));
        }

        @Override
        public void writeTo(FieldWriter out) {
            writePosition(out, position);
        }

        @Override
        public void applyTo(State state) {
            position.topic.positions.remove(position.group);
            position.group.positions.remove(position.topic);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.POSITION_DELETED;
        }
    }

    static void writePosition(FieldWriter out, Position position) {
        Fields.writeText(out.number(position.topic.id), position.group.name);
    }

    static Position readPosition(FieldReader in, State state) {
        Topic topic = state.require(in.number(), Topic.class);
        Position position = topic.positions.get(readGroup(in, topic.vhost));
        if (position == null) {
            throw new IllegalArgumentException("no such group reads " + topic.describe());
        }
        return position;
    }

    /** Adds the changes that would rebuild a group. */
    static void snapshot(Group group, List<Change> changes) {
        changes.add(new GroupSet(group.vhost, group.name, group.settings, group.sources));
        if (!group.attributes.isEmpty()) {
            changes.add(new AttributeChanges.GroupAttributesSet(group, group.attributes));
        }
        group.positions.forEach((topic, position) -> position.marks.forEach((lane, mark) ->
                changes.add(new Committed(topic, group, lane, mark.offset, mark.reset, position.seenMillis))));
        for (Position position : group.positions.values()) {
            changes.add(new PositionRestored(position, position.sinceMillis, position.lostCount));
            if (position.isBehindBarrier()) {
                changes.add(new SpreadChanges.BarrierSet(position, position.barrier));
            }
        }
    }

    static Group readGroup(FieldReader in, Vhost vhost) {
        String name = Fields.readText(in);
        Group group = vhost.groups.get(name);
        if (group == null) {
            throw new IllegalArgumentException("there is no group '" + name + "'");
        }
        return group;
    }
}
