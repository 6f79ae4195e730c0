package dev.braidmq.engine.simulation.model;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.topic.TopicStatus;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A topic that was made on first use. Each channel gets a copy of every message, which the broker must only seem to do. */
public final class SharedTopicModel {
    static final long RETENTION_MILLIS = 3_600_000;

    public final Map<String, ChannelModel> channels = new TreeMap<>();
    public final Set<TestMessage> waiting = new LinkedHashSet<>();

    /** One batch at a time is delayed, so that a count tells which of its messages have arrived. */
    public final ArrayDeque<TestMessage> delayed = new ArrayDeque<>();

    public boolean paused;

    private final Map<TestMessage, Moment> arrivals = new LinkedHashMap<>();
    private Moment lastArrival = Moment.LONG_AGO;
    private Moment due = Moment.LONG_AGO;

    public static boolean isEphemeral(String name) {
        return name.endsWith("#ephemeral");
    }

    int receivedCount() {
        return arrivals.size();
    }

    public void publish(List<TestMessage> messages, long delayMillis, Moment now) {
        if (delayMillis > 0) {
            delayed.addAll(messages);
            due = now.plus(delayMillis);
        } else {
            messages.forEach(message -> receive(message, now));
        }
    }

    public void fireUntil(long received, Moment now) {
        while (receivedCount() < received && !delayed.isEmpty() && due.mayBeDue(now)) {
            // It arrived unseen, perhaps before the clock was set back.
            lastArrival = due.storedAfter(lastArrival);
            receive(delayed.remove(), now);
        }
        require(receivedCount() == received, "the topic should have received %d", receivedCount());
    }

    public ChannelModel open(String name) {
        ChannelModel channel = channels.computeIfAbsent(name, absent -> new ChannelModel());
        handOver();
        return channel;
    }

    public void handOver() {
        if (!paused && !channels.isEmpty()) {
            channels.values().forEach(channel -> waiting.forEach(channel::receive));
            waiting.clear();
        }
    }

    void restart() {
        channels.keySet().removeIf(SharedTopicModel::isEphemeral);
        channels.values().forEach(channel -> List.copyOf(channel.readers).forEach(channel::leave));
    }

    public void requireStatus(TopicStatus status, Moment fired, Moment now) {
        fireUntil(status.received(), now);
        require(delayed.isEmpty() || !due.isDue(fired), "a batch was due at %s", due);
        require(status.paused() == paused, "paused should be %s", paused);
        require(status.waiting() == waiting.size(), "%d should be waiting", waiting.size());
        List<String> names = new ArrayList<>(channels.keySet());
        require(
                status.channels().stream()
                        .map(TopicStatus.ChannelStatus::name)
                        .toList()
                        .equals(names),
                "the channels should be %s",
                names);
        status.channels().forEach(one -> channels.get(one.name()).requireStatus(one, delayed.size(), fired, now));
    }

    /** An unfinished message keeps nothing but itself. */
    public void requireAtRest(TopicStatus status, Moment fired) {
        long mayKeepBytes = arrivals.keySet().stream()
                .filter(message -> !arrivals.get(message).plus(RETENTION_MILLIS).isDue(fired)
                        || waiting.contains(message)
                        || channels.values().stream().anyMatch(channel -> channel.needs(message)))
                .mapToLong(TestMessage::bodyBytes)
                .sum();
        require(status.retainedBytes() <= mayKeepBytes, "at most %d bytes should be kept", mayKeepBytes);
        channels.values().forEach(channel -> channel.requireAtRest(fired));
    }

    private void receive(TestMessage message, Moment now) {
        lastArrival = now.storedAfter(lastArrival);
        arrivals.put(message, lastArrival);
        waiting.add(message);
        handOver();
    }
}
