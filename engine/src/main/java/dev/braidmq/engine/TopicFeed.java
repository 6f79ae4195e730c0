package dev.braidmq.engine;

import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Enforces a topic's retention, and wakes its readers and channels when messages arrive. */
final class TopicFeed extends Feed {
    private static final Logger LOG = LoggerFactory.getLogger(TopicFeed.class);

    private static final long UNFINISHED_CHECK_MILLIS = 5000;

    private final Topic topic;
    private final Map<Subscription, TopicReader> readers = new LinkedHashMap<>();
    private final Map<Integer, SequenceReader> heads = new HashMap<>();

    TopicFeed(Core core, Topic topic) {
        super(core);
        this.topic = topic;
    }

    @Override
    void add(Subscription subscription) {
        if (subscription.isGet) {
            throw Queues.unsupportedOnStream("basic.get", topic);
        }
        if (subscription.options.autoAck()) {
            throw Queues.unsupportedOnStream("automatic acknowledgement", topic);
        }
        if (subscription.options.prefetch() == 0) {
            throw Refusal.precondition("consumer prefetch count is not set for stream " + topic.describe());
        }
        requireNoExclusiveConflict(subscription);
        readers.put(subscription, new TopicReader(core, topic, subscription));
        subscriptions.add(subscription);
        resume(subscription);
    }

    @Override
    void remove(Subscription subscription) {
        subscriptions.remove(subscription);
        readers.remove(subscription);
    }

    @Override
    void resume(Subscription subscription) {
        TopicReader reader = readers.get(subscription);
        if (reader != null) {
            core.agenda.wake(reader);
        }
    }

    /** Hears that a partition has a new message. */
    void arrived(int lane) {
        for (TopicReader reader : readers.values()) {
            core.agenda.wake(reader);
        }
        for (Channel channel : topic.channels.values()) {
            if (channel.consumerCount() > 0) {
                core.review(channel);
            }
        }
        if (excessBytes(lane) > 0) {
            core.agenda.wake(this);
        }
        core.agenda.wakeAt(this, core.nowMillis + topic.maxAgeMillis());
    }

    @Override
    void run() {
        for (int lane = 0;
                !topic.deleted && lane < topic.settings.partitions() && core.beginStep(this, false);
                lane++) {
            try {
                trim(lane);
            } catch (IOException e) {
                // The store has reported it. What cannot be read stays until the topic is deleted or salvaged.
                LOG.debug("Retention waits at a page that cannot be read", e);
                core.agenda.wakeAt(this, core.nowMillis + RETRY_MILLIS);
            }
        }
    }

    /** Each partition gets an equal share of the size limit. */
    private long excessBytes(int lane) {
        return topic.partition(lane).bodyBytes() - topic.settings.maxBytes() / topic.settings.partitions();
    }

    /** Removes the oldest messages while there are too many bytes, and then those that are too old and may go. */
    private void trim(int lane) throws IOException {
        Sequence partition = topic.partition(lane);
        OffsetSet trimmed = new OffsetSet();
        long trimmedBytes = 0;
        for (long from = 0; ; ) {
            boolean tooLarge = trimmedBytes < excessBytes(lane);
            long oldest = partition.nextKept(from);
            long offset = tooLarge || !topic.keepsUnfinished() ? oldest : topic.nextFinished(lane, from);
            if (offset > oldest) {
                // Nothing says when a channel finishes an old message, as that would cost every acknowledgement.
                core.agenda.wakeAt(this, core.nowMillis + UNFINISHED_CHECK_MILLIS);
            }
            Entry entry = offset < partition.endOffset() ? headReader(lane).entry(offset) : null;
            if (entry == null) {
                break;
            }
            long expiryMillis = entry.timeMillis() + topic.maxAgeMillis();
            if (expiryMillis > core.nowMillis && !tooLarge) {
                core.agenda.wakeAt(this, expiryMillis);
                break;
            }
            if (trimmed.size() == SLICE) {
                core.agenda.postpone(this);
                break;
            }
            trimmed.add(offset);
            trimmedBytes += entry.bodyBytes();
            from = offset + 1;
        }
        if (!trimmed.isEmpty()) {
            core.record(new MessageChanges.Trimmed(topic, lane, trimmed, trimmedBytes));
        }
    }

    private SequenceReader headReader(int lane) {
        return heads.computeIfAbsent(
                lane, absent -> core.store.reader(topic.partition(lane), () -> core.agenda.wake(this)));
    }
}
