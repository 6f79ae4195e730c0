package dev.braidmq.rocketmq.consumer;

import dev.braidmq.engine.partition.PartitionReader;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.rocketmq.connection.Caller;
import dev.braidmq.rocketmq.filter.Filter;
import dev.braidmq.rocketmq.message.Translation;
import dev.braidmq.rocketmq.wire.MessageMetadata;
import dev.braidmq.rocketmq.wire.MessageRecord;
import java.util.ArrayList;
import java.util.List;

/** Gathers the messages of one response to a pull, within bounds on its size and on the work of filtering. */
final class PullBatch implements PartitionReader.Taker {
    private static final int MAX_COUNT = 1024;

    /** The first message is taken however large it is. */
    private static final int MAX_BYTES = 256 << 10;

    /** In passes of a filter over a byte of properties. */
    private static final long MAX_WORK = 1 << 20;

    private static final int WORK_A_MESSAGE = 512;

    final List<MessageRecord> records = new ArrayList<>();

    private final Caller caller;
    private final Filter filter;
    private final int maxCount;
    private final int maxBytes;
    private int sizeBytes;
    private long work;

    PullBatch(Caller caller, Filter filter, int maxCount, int maxBytes) {
        this.caller = caller;
        this.filter = filter;
        this.maxCount = Math.max(1, Math.min(maxCount, MAX_COUNT));
        this.maxBytes = maxBytes <= 0 ? MAX_BYTES : Math.min(maxBytes, MAX_BYTES);
    }

    @Override
    public boolean mayWant(int keyHash) {
        return filter.mayMatchTagHash(keyHash);
    }

    @Override
    public boolean offer(TopicMessage message) {
        if (records.size() == maxCount || work >= MAX_WORK) {
            return false;
        }
        MessageMetadata metadata = Translation.metadataOf(caller.connection.server.engine, message);
        work += WORK_A_MESSAGE;
        if (!filter.takesAll()) {
            work += (long) filter.cost() * metadata.propertyBytes().remaining();
            if (!filter.matches(metadata.properties().toMap()::get)) {
                return true;
            }
        }
        MessageRecord record = caller.recordOf(message, metadata);
        sizeBytes += record.sizeBytes();
        if (!records.isEmpty()
                && (sizeBytes > maxBytes || !caller.connection.outbox().mayHold(sizeBytes))) {
            return false;
        }
        return records.add(record);
    }
}
