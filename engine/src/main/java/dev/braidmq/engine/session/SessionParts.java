package dev.braidmq.engine.session;

import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.backlog.Backlogs;
import dev.braidmq.engine.delivery.Consumers;
import dev.braidmq.engine.delivery.ReplyAddresses;
import dev.braidmq.engine.group.Groups;
import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.link.Links;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.pop.Pops;
import dev.braidmq.engine.prepared.PreparedMessages;
import dev.braidmq.engine.publish.AdmissionControl;
import dev.braidmq.engine.publish.Publisher;
import dev.braidmq.engine.publish.TopicBatches;
import dev.braidmq.engine.queue.Queues;
import dev.braidmq.engine.retry.GroupRetries;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.runtime.MemoryAccount;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.stats.SessionTraffic;
import dev.braidmq.engine.topic.Topics;
import java.util.function.Supplier;

/** Each feature's part of one session. They all check what they do against the same rights. */
public record SessionParts(
        Rights rights,
        MemoryAccount memory,
        SessionTraffic traffic,
        AdmissionControl admission,
        PendingReads reads,
        Consumers consumers,
        Exchanges exchanges,
        Queues queues,
        Topics topics,
        Partitions partitions,
        Groups groups,
        Offsets offsets,
        GroupRetries retries,
        Pops pops,
        PreparedMessages prepared,
        Publisher publisher,
        TopicBatches batches,
        Links links,
        Backlogs backlogs,
        Supplier<Keys> keys,
        ReplyAddresses replyAddresses) {
    /** Returns what its consumers hold, and deletes its exclusive queues. */
    void close() {
        reads.close();
        consumers.close();
        pops.close();
        offsets.close();
        groups.close();
        prepared.close();
        batches.close();
        queues.close();
    }
}
