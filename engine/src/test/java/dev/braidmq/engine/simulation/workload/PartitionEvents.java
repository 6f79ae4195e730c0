package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;
import static dev.braidmq.engine.simulation.workload.PartitionUse.RETRIES;
import static dev.braidmq.engine.simulation.workload.PartitionUse.TOPIC;

import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.PartitionsModel;
import dev.braidmq.engine.simulation.model.PartitionsModel.Arrival;
import dev.braidmq.engine.simulation.model.PartitionsModel.Half;
import dev.braidmq.engine.simulation.model.PartitionsModel.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What happens to the topics of {@link PartitionUse}. */
final class PartitionEvents {
    private PartitionEvents() {}

    /** The topic was made, or got more partitions. */
    record Widened(int count) implements Event {
        @Override
        public void applyTo(Model model) {
            model.partitioned
                    .computeIfAbsent(TOPIC, absent -> new PartitionsModel(count))
                    .widen(count);
        }
    }

    record PartitionsDeleted() implements Event {
        @Override
        public void applyTo(Model model) {
            model.partitioned.remove(TOPIC);
        }
    }

    record GroupDeleted(String group) implements Event {
        @Override
        public void applyTo(Model model) {
            if (model.partitioned.containsKey(TOPIC)) {
                topic(model, TOPIC).marks.remove(group);
            }
            model.partitioned.remove(Node.GROUP_TOPICS.retryTopic(group));
        }
    }

    record OffsetsDeleted(String group) implements Event {
        @Override
        public void applyTo(Model model) {
            topic(model, TOPIC).marks.remove(group);
        }
    }

    record SentTo(int partition, List<TestMessage> messages) implements Event {
        @Override
        public void applyTo(Model model) {
            messages.forEach(message -> topic(model, TOPIC).append(message, partition, model.now));
        }

        @Override
        public boolean isCompound() {
            return messages.size() > 1;
        }
    }

    record Retried(TestMessage message) implements Event {
        @Override
        public void applyTo(Model model) {
            model.partitioned.computeIfAbsent(RETRIES, absent -> new PartitionsModel(1));
            topic(model, RETRIES).setMark(PartitionUse.GROUPS.get(0), 0, new Mark(0, false));
            topic(model, RETRIES).append(message, 0, model.now);
        }
    }

    record HalfSent(long locator, TestMessage message, int partition, long checkAfterMillis) implements Event {
        @Override
        public void applyTo(Model model) {
            Half half = new Half(message, partition, model.now.plus(checkAfterMillis));
            require(topic(model, TOPIC).halves.put(locator, half) == null, "the locator is in use");
        }
    }

    record HalfChecked(long locator, TestMessage message) implements Event {
        @Override
        public void applyTo(Model model) {
            Half half = topic(model, TOPIC).halves.get(locator);
            require(half != null && half.message().equals(message), "the message should be %s", half);
            require(half.due().mayBeDue(model.now), "the first check is due at %s", half.due());
        }
    }

    /** @param wasOpen whether the broker still had the message to decide on */
    record HalfResolved(long locator, boolean commit, boolean wasOpen) implements Event {
        @Override
        public void applyTo(Model model) {
            Half half = model.partitioned.containsKey(TOPIC)
                    ? topic(model, TOPIC).halves.remove(locator)
                    : null;
            require(wasOpen ? half != null : half == null || mayBeGivenUp(half, model), "the message is %s", half);
            if (wasOpen && commit) {
                topic(model, TOPIC).append(half.message(), half.partition(), model.now);
            }
        }

        @Override
        public boolean isCompound() {
            return commit;
        }
    }

    record NoHalfLeft() implements Event {
        @Override
        public void applyTo(Model model) {
            topic(model, TOPIC).halves.values().forEach(half -> require(mayBeGivenUp(half, model), "%s is lost", half));
        }
    }

    record OffsetCommitted(String group, int partition, long offset, boolean accepted) implements Event {
        @Override
        public void applyTo(Model model) {
            PartitionsModel topic = topic(model, TOPIC);
            Mark mark = topic.mark(group, partition);
            boolean held = mark != null && mark.reset();
            require(accepted == (!held || mark.offset() == offset), "the group stands at %s", mark);
            if (!held) {
                topic.setMark(group, partition, new Mark(offset, false));
            }
        }
    }

    /** A group was reset or, if not {@code pending}, one of its readers has followed that. */
    record OffsetsReset(String group, Map<Integer, Long> offsets, boolean pending) implements Event {
        @Override
        public void applyTo(Model model) {
            offsets.forEach(
                    (partition, offset) -> topic(model, TOPIC).setMark(group, partition, new Mark(offset, pending)));
        }

        @Override
        public boolean isCompound() {
            return offsets.size() > 1;
        }
    }

    record OffsetSeen(String group, int partition, Mark seen) implements Event {
        @Override
        public void applyTo(Model model) {
            Mark mark = topic(model, TOPIC).mark(group, partition);
            require(Objects.equals(mark, seen), "the group should stand at %s", mark);
        }
    }

    /** A topic has so many partitions, or with 0 does not exist. */
    record PartitionsCounted(String name, int count) implements Event {
        @Override
        public void applyTo(Model model) {
            int expected = model.partitioned.containsKey(name)
                    ? topic(model, name).partitions.size()
                    : 0;
            require(count == expected, "there should be %d", expected);
        }
    }

    /** Consecutive messages were read from an offset. */
    record PartitionRead(String name, int partition, Partitions.Extent extent, long from, List<TestMessage> messages)
            implements Event {
        @Override
        public void applyTo(Model model) {
            PartitionsModel topic = topic(model, name);
            topic.requireExtent(partition, extent.startOffset(), extent.endOffset());
            List<TestMessage> expected = topic.partitions.get(partition).stream()
                    .skip(from)
                    .limit(messages.size())
                    .map(Arrival::message)
                    .toList();
            require(messages.equals(expected), "the messages should be %s", expected);
        }
    }

    record FoundByKey(String key, List<TestMessage> newestFirst) implements Event {
        @Override
        public void applyTo(Model model) {
            PartitionsModel topic = topic(model, TOPIC);
            List<TestMessage> expected = new ArrayList<>();
            for (Arrival arrival : topic.arrivals) {
                TestMessage message = arrival.message();
                if (PartitionUse.keyOf(message).equals(key)
                        && (topic.mustBeKept(arrival) || newestFirst.contains(message))) {
                    expected.add(0, message);
                }
            }
            require(newestFirst.equals(expected), "the messages should be %s", expected);
        }
    }

    private static boolean mayBeGivenUp(Half half, Model model) {
        return half.due().plus(PartitionsModel.PATIENCE_MILLIS + 1).mayBeDue(model.now);
    }

    private static PartitionsModel topic(Model model, String name) {
        PartitionsModel topic = model.partitioned.get(name);
        require(topic != null, "%s should not exist", name);
        topic.passTime(model.now);
        return topic;
    }
}
