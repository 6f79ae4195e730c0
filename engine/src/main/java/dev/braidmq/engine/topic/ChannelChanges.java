package dev.braidmq.engine.topic;

import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;

/** The records of a topic's channels. Their progress has the records of any queue's. */
public final class ChannelChanges {
    private ChannelChanges() {}

    static void register(RecordTypes types, DestinationTable destinations) {
        types.add(Made.TYPE, in -> Made.read(in, destinations));
        types.add(TopicEmptied.TYPE, in -> TopicEmptied.read(in, destinations));
        types.add(Handed.TYPE, in -> Handed.read(in, destinations));
    }
    /** An ephemeral channel goes with its last consumer, and at a restart. */
    record Made(
            DestinationTable destinations,
            long id,
            Topic topic,
            String name,
            boolean ephemeral,
            List<Long> startOffsets,
            long lostCount)
            implements Change {
        static final int TYPE = 61;

        static Made read(FieldReader in, DestinationTable destinations) {
            return new Made(
                    destinations,
                    in.number(),
                    destinations.read(in, Topic.class),
                    Fields.readText(in),
                    in.flag(),
                    Fields.readNumbers(in),
                    in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id).number(topic.id()), name);
            Fields.writeNumbers(out.flag(ephemeral), startOffsets);
            out.number(lostCount);
        }

        @Override
        public void apply() {
            destinations.add(new Channel(id, topic, name, ephemeral, startOffsets, lostCount));
        }
    }

    /** No channel will get what the topic has not handed over yet. */
    record TopicEmptied(Topic topic) implements Change {
        static final int TYPE = 63;

        static TopicEmptied read(FieldReader in, DestinationTable destinations) {
            return new TopicEmptied(destinations.read(in, Topic.class));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(topic.id());
        }

        @Override
        public void apply() {
            topic.channels().skipWaiting();
        }
    }

    /** In a checkpoint, how far a topic has handed its messages to channels. */
    record Handed(Topic topic, List<Long> offsets) implements Change {
        static final int TYPE = 65;

        static Handed read(FieldReader in, DestinationTable destinations) {
            return new Handed(destinations.read(in, Topic.class), Fields.readNumbers(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeNumbers(out.number(topic.id()), offsets);
        }

        @Override
        public void apply() {
            topic.channels().stopAt(offsets);
        }
    }
}
