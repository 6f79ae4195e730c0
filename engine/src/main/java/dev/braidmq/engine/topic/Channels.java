package dev.braidmq.engine.topic;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.index.OffsetSet;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A topic's channels, and how far it has handed its messages to them.
 *
 * <p>It hands each message over as it arrives. While the topic is paused or has no channel, messages wait from where
 * that stopped, and a new channel starts there too. The channel of a link does not count for this: it gets every
 * message at once, so the first client's channel still gets all that waited.
 */
@Durable
public final class Channels {
    private final Topic topic;

    private final Map<String, Channel> byName = new TreeMap<>();

    /** Those that are not the inlets of links. */
    private int clientChannelCount;

    private long[] stoppedAt = {};

    Channels(Topic topic) {
        this.topic = topic;
    }

    public @Nullable Channel find(String name) {
        return byName.get(name);
    }
    /** Returns them in the order of their names. */
    public Collection<Channel> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    public boolean isEmpty() {
        return byName.isEmpty();
    }

    boolean hasClients() {
        return clientChannelCount > 0;
    }

    /** Returns the offset below which a partition's messages have been handed to channels. */
    public long handedTo(int lane) {
        return topic.isPaused() || clientChannelCount == 0 ? stoppedAt[lane] : topic.endOffset(lane);
    }

    public List<Long> handedTo() {
        return IntStream.range(0, stoppedAt.length).mapToObj(this::handedTo).toList();
    }

    /** Returns how many messages wait to be handed to channels. */
    public long waitingCount() {
        return IntStream.range(0, stoppedAt.length)
                .mapToLong(lane -> topic.endOffset(lane) - handedTo(lane))
                .sum();
    }

    @Applies
    void add(Channel channel) {
        stopAt(handedTo());
        byName.put(channel.name(), channel);
        clientChannelCount += channel.isLinks() ? 0 : 1;
    }

    @Applies
    void remove(Channel channel) {
        stopAt(handedTo());
        byName.remove(channel.name());
        clientChannelCount -= channel.isLinks() ? 0 : 1;
    }

    @Applies
    void addPartition() {
        stoppedAt = Arrays.copyOf(stoppedAt, stoppedAt.length + 1);
        for (Channel channel : byName.values()) {
            channel.addPartition(0);
        }
    }
    /** Passes over what a new partition was made with. */
    @Applies
    void startAt(int lane, long offset) {
        stoppedAt[lane] = offset;
        for (Channel channel : byName.values()) {
            channel.startAt(lane, offset);
        }
    }

    @Applies
    void stopAt(List<Long> offsets) {
        for (int lane = 0; lane < Math.min(stoppedAt.length, offsets.size()); lane++) {
            stoppedAt[lane] = offsets.get(lane);
        }
    }

    /** Keeps from every channel, present or future, the messages that wait to be handed over. */
    @Applies
    void skipWaiting() {
        for (int lane = 0; lane < stoppedAt.length; lane++) {
            OffsetSet waiting = OffsetSet.of(handedTo(lane), topic.endOffset(lane));
            for (Channel channel : byName.values()) {
                if (!channel.isLinks()) {
                    channel.skip(lane, waiting);
                }
            }
            stoppedAt[lane] = topic.endOffset(lane);
        }
    }

    @Applies
    void trimmed(int lane, OffsetSet offsets) {
        stoppedAt[lane] = Math.max(stoppedAt[lane], topic.partition(lane).nextKept(0));
        for (Channel channel : byName.values()) {
            channel.lose(lane, offsets);
        }
    }
}
