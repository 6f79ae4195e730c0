package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.Map;

/** Changes to the settings that a protocol keeps on a topic or a group, and that mean nothing to the engine. */
final class AttributeChanges {
    private AttributeChanges() {}

    record TopicAttributesSet(Topic topic, Map<String, Value> attributes) implements Change {
        static TopicAttributesSet read(FieldReader in, State state) {
            return new TopicAttributesSet(state.require(in.number(), Topic.class), Fields.readTable(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeTable(out.number(topic.id), attributes);
        }

        @Override
        public void applyTo(State state) {
            topic.attributes = attributes;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.TOPIC_ATTRIBUTES_SET;
        }
    }

    record GroupAttributesSet(Group group, Map<String, Value> attributes) implements Change {
        static GroupAttributesSet read(FieldReader in, State state) {
            return new GroupAttributesSet(
                    GroupChanges.readGroup(in, state.vhost(Fields.readText(in))), Fields.readTable(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, group.vhost.name);
            Fields.writeText(out, group.name);
            Fields.writeTable(out, attributes);
        }

        @Override
        public void applyTo(State state) {
            group.attributes = attributes;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.GROUP_ATTRIBUTES_SET;
        }
    }
}
