package dev.braidmq.engine.topic;

import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.value.Refusal;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Sets the {@link Fences} that keep keys in order when a topic gets more partitions. */
public final class Widening {
    /** A session that picks the partitions that it sends to. */
    public final class Sender {
        private final Map<Topic, Fences.Sender> sentTo = new WeakHashMap<>(0);

        private Sender() {}
        /** Hears that the session is about to send to a partition of its own choice. */
        public void sendingTo(Topic topic, int partition) {
            Fences.Sender known = sentTo.get(topic);
            if (known == null) {
                known = new Fences.Sender();
                sentTo.put(topic, known);
                senders.add(this);
            }
            setFence(topic.fences().beforeSending(known, partition, timeOfFence(topic), clock.uptimeMillis()));
        }

        public void close() {
            senders.remove(this);
        }
    }

    private final Recorder recorder;
    private final EngineClock clock;
    private final Dispatchers dispatchers;

    private final Set<Sender> senders = new HashSet<>();

    /** The uptime of each topic's last widening, or of the first sign of one from before the start. */
    private final Map<Topic, Long> settlingSince = new WeakHashMap<>();

    public Widening(Recorder recorder, EngineClock clock, Dispatchers dispatchers) {
        this.recorder = recorder;
        this.clock = clock;
        this.dispatchers = dispatchers;
    }

    public Sender newSender() {
        return new Sender();
    }

    /**
     * Refuses a count that moves keys among the old partitions while senders pick partitions themselves. Nothing shows
     * when such a sender goes over to the new count, so no fence could be set there.
     */
    public void requireKeepsOrder(Topic topic, int count) {
        int oldCount = topic.partitionCount();
        if (count % oldCount != 0 && senders.stream().anyMatch(sender -> sender.sentTo.containsKey(topic))) {
            throw Refusal.precondition("producers that pick partitions themselves are connected to "
                    + topic.vhost().describeTopic(topic.name())
                    + ", and their keys would lose their order in going from "
                    + oldCount + " partitions to " + count + "; ask for a multiple of " + oldCount
                    + ", or stop the producers first");
        }
    }

    /** Sets the fence for a topic that may just have got more partitions than it had. */
    public void widened(Topic topic, int oldCount) {
        TopicChanges.FenceSet fence = topic.fences().afterWidening(oldCount, timeOfFence(topic));
        if (fence != null) {
            settlingSince.put(topic, clock.uptimeMillis());
        }
        setFence(fence);
        dispatchers.review(topic);
    }

    /** Senders hear of a widening by their own timers, so setting the wall clock ahead must not have it settle early. */
    private long timeOfFence(Topic topic) {
        if (!topic.fences().isSettling()) {
            return clock.nowMillis();
        }
        long sinceMillis = settlingSince.computeIfAbsent(topic, absent -> clock.uptimeMillis());
        return clock.uptimeMillis() - sinceMillis < Fences.SETTLING_MILLIS
                ? Math.min(clock.nowMillis(), topic.fences().settledMillis() - 1)
                : clock.nowMillis();
    }

    private void setFence(TopicChanges.@Nullable FenceSet fence) {
        if (fence != null) {
            recorder.record(fence);
            // Each read that waits then says where it is, which a fence needs to know of those who commit nothing.
            TopicDispatcher.of(dispatchers, fence.topic()).wakeAllWaiting();
        }
    }
}
