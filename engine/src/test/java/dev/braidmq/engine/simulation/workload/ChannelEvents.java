package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.ChannelModel;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Moment;
import dev.braidmq.engine.simulation.model.SharedTopicModel;
import dev.braidmq.engine.topic.TopicStatus;
import java.util.List;

/** What happens to topics that are made on first use, and to their channels. */
final class ChannelEvents {
    /** Leases are checked about once a second, and timers more often. */
    private static final long MAX_LATE_MILLIS = 1500;

    private ChannelEvents() {}

    record Place(String topic, String channel) {
        ChannelModel in(Model model) {
            ChannelModel found = topicOf(model, topic).channels.get(channel);
            require(found != null, "%s should not exist", this);
            return found;
        }

        void delete(Model model) {
            SharedTopicModel owner = topicOf(model, topic);
            owner.channels.remove(channel);
            if (owner.channels.isEmpty() && SharedTopicModel.isEphemeral(topic)) {
                model.sharedTopics.remove(topic);
            }
        }
    }

    record BatchPublished(String topic, List<TestMessage> messages, long delayMillis) implements Event {
        @Override
        public void applyTo(Model model) {
            open(model, topic).publish(messages, delayMillis, model.now);
        }

        @Override
        public boolean isCompound() {
            return messages.size() > 10;
        }
    }

    /** A topic's timers fire unseen, so its count is looked at before anything that depends on them. */
    record Received(String topic, long count) implements Event {
        @Override
        public void applyTo(Model model) {
            topicOf(model, topic).fireUntil(count, model.now);
        }
    }

    record Joined(Place place, int reader, int window) implements Event {
        @Override
        public void applyTo(Model model) {
            open(model, place.topic).open(place.channel).join(reader, window);
        }
    }

    record Left(Place place, int reader) implements Event {
        @Override
        public void applyTo(Model model) {
            place.in(model).leave(reader);
            if (place.in(model).readers.isEmpty() && SharedTopicModel.isEphemeral(place.channel)) {
                place.delete(model);
            }
        }
    }

    record Leased(Place place, int reader, TestMessage message, int returnCount, long leaseMillis) implements Event {
        @Override
        public void applyTo(Model model) {
            place.in(model).deliver(reader, message, returnCount, model.now, leaseMillis);
        }
    }

    record Finished(Place place, TestMessage message) implements Event {
        @Override
        public void applyTo(Model model) {
            place.in(model).finish(message);
        }
    }

    record GivenBack(Place place, TestMessage message, long delayMillis) implements Event {
        @Override
        public void applyTo(Model model) {
            place.in(model).giveBack(message, delayMillis == 0 ? Moment.LONG_AGO : model.now.plus(delayMillis));
        }
    }

    record TimedOut(Place place, TestMessage message) implements Event {
        @Override
        public void applyTo(Model model) {
            place.in(model).timeOut(message, model.now);
        }
    }

    enum Order {
        PAUSE,
        UNPAUSE,
        EMPTY,
        DELETE
    }

    record TopicOrdered(String topic, Order order) implements Event {
        @Override
        public void applyTo(Model model) {
            SharedTopicModel found = topicOf(model, topic);
            switch (order) {
                case PAUSE, UNPAUSE -> found.paused = order == Order.PAUSE;
                case EMPTY -> found.waiting.clear();
                case DELETE -> model.sharedTopics.remove(topic);
            }
            found.handOver();
        }
    }

    record ChannelOrdered(Place place, Order order) implements Event {
        @Override
        public void applyTo(Model model) {
            switch (order) {
                case PAUSE, UNPAUSE -> place.in(model).paused = order == Order.PAUSE;
                case EMPTY -> place.in(model).empty();
                case DELETE -> place.delete(model);
            }
        }
    }

    /** Every topic's status; at rest, the broker has had all the time that it needs. */
    record Listed(List<TopicStatus> topics, boolean atRest) implements Event {
        @Override
        public void applyTo(Model model) {
            require(topics.size() == model.sharedTopics.size(), "the topics should be %s", model.sharedTopics.keySet());
            Moment fired = atRest ? model.now.plus(-MAX_LATE_MILLIS) : Moment.LONG_AGO;
            for (TopicStatus status : topics) {
                topicOf(model, status.name()).requireStatus(status, fired, model.now);
                if (atRest) {
                    topicOf(model, status.name()).requireAtRest(status, fired);
                }
            }
        }
    }

    private static SharedTopicModel open(Model model, String topic) {
        return model.sharedTopics.computeIfAbsent(topic, absent -> new SharedTopicModel());
    }

    private static SharedTopicModel topicOf(Model model, String topic) {
        require(model.sharedTopics.containsKey(topic), "%s should not exist", topic);
        return model.sharedTopics.get(topic);
    }
}
