package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;
import java.util.Map;

/** Changes to topics that are made on first use, and to the channels of any topic. */
final class TopicChanges {
    private TopicChanges() {}

    /** An ephemeral topic goes with its last channel, and at a restart. */
    record TopicMade(long id, Vhost vhost, String name, boolean ephemeral) implements Change {
        static TopicMade read(FieldReader in, State state) {
            return new TopicMade(in.number(), state.vhost(Fields.readText(in)), Fields.readText(in), in.flag());
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id), vhost.name);
            Fields.writeText(out, name);
            out.flag(ephemeral);
        }

        @Override
        public void applyTo(State state) {
            Map<String, Value> stream = Map.of(QueueType.ARGUMENT, new Value.Chars(QueueType.STREAM.toString()));
            QueueSpec spec = new QueueSpec(!ephemeral, false, ephemeral, stream);
            state.add(new Topic(id, vhost, name, spec, true, state.index));
        }

        @Override
        public ChangeType kind() {
            return ChangeType.TOPIC_MADE;
        }
    }

    /** A topic that was made on first use was declared as a stream, and is from now on like any other. */
    record StreamDeclared(Topic topic) implements Change {
        static StreamDeclared read(FieldReader in, State state) {
            return new StreamDeclared(state.require(in.number(), Topic.class));
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(topic.id);
        }

        @Override
        public void applyTo(State state) {
            topic.madeOnFirstUse = false;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.STREAM_DECLARED;
        }
    }

    record RoleSet(Topic topic, StreamRole role) implements Change {
        static RoleSet read(FieldReader in, State state) {
            return new RoleSet(state.require(in.number(), Topic.class), StreamRole.valueOf(Fields.readText(in)));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(topic.id), role.name());
        }

        @Override
        public void applyTo(State state) {
            topic.role = role;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.STREAM_ROLE_SET;
        }
    }

    /** An ephemeral channel goes with its last consumer, and at a restart. */
    record ChannelMade(long id, Topic topic, String name, boolean ephemeral, List<Long> startOffsets, long lostCount)
            implements Change {
        static ChannelMade read(FieldReader in, State state) {
            return new ChannelMade(
                    in.number(),
                    state.require(in.number(), Topic.class),
                    Fields.readText(in),
                    in.flag(),
                    in.list(FieldReader::number),
                    in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id).number(topic.id), name);
            writeOffsets(out.flag(ephemeral), startOffsets);
            out.number(lostCount);
        }

        @Override
        public void applyTo(State state) {
            Channel channel = new Channel(id, topic, name, ephemeral, startOffsets, state.index);
            channel.lostCount = lostCount;
            state.add(channel);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.CHANNEL_MADE;
        }
    }

    record Paused(Mailbox mailbox, boolean paused) implements Change {
        static Paused read(FieldReader in, State state) {
            return new Paused(state.require(in.number(), Mailbox.class), in.flag());
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(mailbox.id).flag(paused);
        }

        @Override
        public void applyTo(State state) {
            mailbox.setPaused(paused);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.PAUSED;
        }
    }

    /** No channel will get what the topic has not handed over yet. */
    record TopicEmptied(Topic topic) implements Change {
        static TopicEmptied read(FieldReader in, State state) {
            return new TopicEmptied(state.require(in.number(), Topic.class));
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(topic.id);
        }

        @Override
        public void applyTo(State state) {
            topic.skipWaiting();
        }

        @Override
        public ChangeType kind() {
            return ChangeType.TOPIC_EMPTIED;
        }
    }

    /** The messages that a channel has deferred so far will not come back. */
    record TimersDisowned(Channel channel, long timerId) implements Change {
        static TimersDisowned read(FieldReader in, State state) {
            return new TimersDisowned(state.require(in.number(), Channel.class), in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(channel.id).number(timerId);
        }

        @Override
        public void applyTo(State state) {
            state.setTimerId(channel, timerId);
            channel.delayedCount = 0;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.TIMERS_DISOWNED;
        }
    }

    /** In a checkpoint, how far a topic has handed its messages to channels. */
    record Handed(Topic topic, List<Long> offsets) implements Change {
        static Handed read(FieldReader in, State state) {
            return new Handed(state.require(in.number(), Topic.class), in.list(FieldReader::number));
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeOffsets(out.number(topic.id), offsets);
        }

        @Override
        public void applyTo(State state) {
            topic.stopAt(offsets);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.HANDED;
        }
    }

    static void writeOffsets(FieldWriter out, List<Long> offsets) {
        out.number(offsets.size());
        offsets.forEach(out::number);
    }
}
