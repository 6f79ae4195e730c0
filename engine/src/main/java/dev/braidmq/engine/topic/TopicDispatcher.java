package dev.braidmq.engine.topic;

import dev.braidmq.engine.delivery.Dispatcher;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.value.Refusal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Wakes a topic's channels, stream consumers and waiting reads when messages arrive, and runs its retention. */
public final class TopicDispatcher extends Dispatcher {
    /** What the dispatchers of all topics work with. */
    public record Services(
            Scheduler scheduler,
            Recorder recorder,
            MessageBlobs blobs,
            Statistics statistics,
            Dispatchers dispatchers,
            TopicRetention.Groups groups) {}

    /** What to {@link #await} for a message in whichever partition. */
    public static final int ANY_LANE = -1;

    private final Services services;
    private final Topic topic;
    private final Map<Subscription, StreamConsumer> readers = new LinkedHashMap<>();
    private final Map<Integer, Set<Runnable>> waiting = new HashMap<>();
    private final KeyTrimmer keyTrimmer;
    private final TopicRetention retention;

    public TopicDispatcher(Services services, Topic topic) {
        super(services.scheduler, topic, services.statistics.trafficOf(topic));
        this.services = services;
        this.topic = topic;
        this.keyTrimmer = new KeyTrimmer(services.scheduler, services.recorder, topic);
        this.retention =
                new TopicRetention(services.recorder, services.statistics, services.groups, topic, this, keyTrimmer);
        if (!topic.keys().isEmpty()) {
            keyTrimmer.request();
        }
    }

    public static TopicDispatcher of(Dispatchers dispatchers, Topic topic) {
        return (TopicDispatcher) dispatchers.of(topic);
    }
    /** Runs a callback once, when a partition has a new message or {@link #wakeAllWaiting} is called. */
    public void await(int lane, Runnable callback) {
        waiting.computeIfAbsent(lane, absent -> new LinkedHashSet<>()).add(callback);
    }

    public void stopWaiting(int lane, Runnable callback) {
        Set<Runnable> callbacks = waiting.get(lane);
        if (callbacks != null) {
            callbacks.remove(callback);
        }
    }

    /** Has every read that waits tried again, as it may be let through a fence now. */
    public void wakeAllWaiting() {
        List.copyOf(waiting.keySet()).forEach(this::wakeWaiting);
    }

    @Override
    protected void close() {
        super.close();
        keyTrimmer.cancelAlarm();
        wakeAllWaiting();
    }

    @Override
    protected void add(Subscription subscription) {
        if (subscription.options().prefetch() == 0 && !subscription.consumer().grantsCredit()) {
            throw Refusal.precondition("consumer prefetch count is not set for stream " + topic.describe());
        }
        requireNoExclusiveConflict(subscription);
        readers.put(subscription, new StreamConsumer(services.scheduler, services.blobs, topic, subscription));
        subscriptions.add(subscription);
        resume(subscription);
    }

    /** A stream's consumer has a position and a reader in each partition. */
    @Override
    protected long consumerBytes() {
        return 320L * topic.partitionCount();
    }

    @Override
    protected void remove(Subscription subscription) {
        subscriptions.remove(subscription);
        readers.remove(subscription);
    }

    @Override
    protected void resume(Subscription subscription) {
        StreamConsumer reader = readers.get(subscription);
        if (reader != null) {
            reader.wake();
        }
    }

    @Override
    protected void askedIfCaughtUp(Subscription subscription) {
        Objects.requireNonNull(readers.get(subscription)).reportCaughtUp();
    }

    @Override
    protected long availableTo(Subscription subscription) {
        StreamConsumer reader = readers.get(subscription);
        return reader == null ? 0 : reader.unreadCount();
    }

    @Override
    protected void arrived(int lane) {
        wakeWaiting(lane);
        wakeWaiting(ANY_LANE);
        for (StreamConsumer reader : readers.values()) {
            reader.wake();
        }
        for (Channel channel : topic.channels().all()) {
            services.dispatchers.wakeConsumers(channel);
        }
        retention.arrived();
    }

    @Override
    protected void run() {
        retention.enforce();
        for (Channel channel : topic.channels().all()) {
            if (channel.ordering() != null) {
                // A message that has just been removed may have held a key.
                services.dispatchers.wakeConsumers(channel);
            }
        }
    }

    private void wakeWaiting(int lane) {
        Set<Runnable> callbacks = waiting.getOrDefault(lane, Set.of());
        while (!callbacks.isEmpty()) {
            Runnable first = callbacks.iterator().next();
            callbacks.remove(first);
            first.run();
        }
    }
}
