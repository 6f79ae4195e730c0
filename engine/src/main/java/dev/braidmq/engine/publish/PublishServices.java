package dev.braidmq.engine.publish;

import dev.braidmq.engine.dedup.Deduplicator;
import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.message.LargeBodies;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.routing.Enqueuer;
import dev.braidmq.engine.routing.Router;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.topic.TopicMessages;

/** What the publishers of all sessions work with. */
public record PublishServices(
        Recorder recorder,
        Scheduler scheduler,
        MemoryBudget budget,
        MessageBlobs blobs,
        LargeBodies bodies,
        Router router,
        Enqueuer enqueuer,
        Deduplicator deduplicator,
        Delays delays,
        TopicMessages messages) {}
