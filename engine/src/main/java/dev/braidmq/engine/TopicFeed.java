package dev.braidmq.engine;

import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Enforces a topic's retention, and wakes its readers when messages arrive. */
final class TopicFeed extends Feed {
    private static final Logger LOG = LoggerFactory.getLogger(TopicFeed.class);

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

    @Override
    void run() {
        if (topic.deleted) {
            return;
        }
        readers.values().forEach(core.agenda::wake);
        for (int lane = 0; lane < topic.settings.partitions() && core.beginStep(this, false); lane++) {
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
    private void trim(int lane) throws IOException {
        Sequence partition = topic.partition(lane);
        long excessBytes = partition.bodyBytes() - topic.settings.maxBytes() / topic.settings.partitions();
        long offset = partition.nextKept(0);
        long trimmedBytes = 0;
        int trimmed = 0;
        for (; offset < partition.endOffset(); offset = partition.nextKept(offset + 1), trimmed++) {
            if (trimmed == SLICE) {
                core.agenda.postpone(this);
                break;
            }
            Entry entry = headReader(lane).entry(offset);
            if (entry == null) {
                break;
            }
            long expiryMillis = entry.timeMillis() + topic.settings.maxAgeMillis();
            if (expiryMillis > core.nowMillis && trimmedBytes >= excessBytes) {
                core.agenda.wakeAt(this, expiryMillis);
                break;
            }
            trimmedBytes += entry.bodyBytes();
        }
        if (trimmed > 0) {
            core.record(new MessageChanges.Trimmed(topic, lane, offset, trimmedBytes));
        }
    }

    private SequenceReader headReader(int lane) {
        return heads.computeIfAbsent(
                lane, absent -> core.store.reader(topic.partition(lane), () -> core.agenda.wake(this)));
    }
}
