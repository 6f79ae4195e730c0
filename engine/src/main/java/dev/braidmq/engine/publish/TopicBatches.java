package dev.braidmq.engine.publish;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.delay.Recall;
import dev.braidmq.engine.group.TopicRights;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.prepared.PreparedMessages;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.stats.SessionTraffic;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.topic.Widening;
import dev.braidmq.engine.vhost.Vhost;
import java.util.concurrent.CompletableFuture;

/** A session's way to send messages straight to topics. */
public final class TopicBatches {
    final PublishServices services;
    private final Vhost vhost;
    final SessionTraffic traffic;
    final AdmissionControl admission;
    private final Topics topics;
    private final Partitions partitions;
    final PreparedMessages prepared;
    private final TopicRights topicRights;
    private final PendingReads reads;
    final Widening.Sender sender;

    public TopicBatches(
            PublishServices services,
            Vhost vhost,
            SessionTraffic traffic,
            AdmissionControl admission,
            Topics topics,
            Partitions partitions,
            PreparedMessages prepared,
            TopicRights topicRights,
            PendingReads reads,
            Widening.Sender sender) {
        this.services = services;
        this.vhost = vhost;
        this.traffic = traffic;
        this.admission = admission;
        this.topics = topics;
        this.partitions = partitions;
        this.prepared = prepared;
        this.topicRights = topicRights;
        this.reads = reads;
        this.sender = sender;
    }

    /** Begins a batch for a topic, which its commit makes if there is none. */
    public TopicBatch begin(Topics.Name topic) {
        topics.requireMayPublish(topic);
        return new TopicBatch(this, () -> topics.openToWrite(topic));
    }
    /** Begins a batch for a sender that picks partitions. The topic is made now, with so many, if there is none. */
    public TopicBatch begin(String topic, int partitionsIfNew) {
        partitions.openToWrite(topic, partitionsIfNew);
        return new TopicBatch(this, () -> partitions.requireWritable(topic));
    }

    /** Drops a delayed message that has not arrived yet, by the handle in its receipt. It takes the right to write. */
    public CompletableFuture<Recall> recall(String topic, String handle) {
        return reads.start(services.delays().recalling(topicRights.topic(Right.WRITE, topic), handle));
    }

    /** Says whether a publish to a topic may go on, for a client that has no connection to be held back on. */
    public Admission admit(String topic) {
        return admission.admitPublishTo(Topic.in(vhost, topic));
    }

    public void close() {
        sender.close();
    }
}
