package dev.braidmq.engine.backlog;

import dev.braidmq.engine.deadletter.DeadLettering;
import dev.braidmq.engine.delay.DelayTable;
import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.keyspace.KeyspaceManager;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.routing.Enqueuer;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.topic.Widening;
import dev.braidmq.engine.undeliverable.UndeliverableTable;
import dev.braidmq.store.Store;

/** What the backlog commands of all sessions work with. */
public record BacklogServices(
        Recorder recorder,
        Store store,
        MemoryBudget budget,
        MessageBlobs blobs,
        CursorProgress progress,
        KeyspaceManager keyspace,
        UndeliverableTable undeliverable,
        UndeliverableRedrive undeliverableRedrive,
        Enqueuer enqueuer,
        Widening widening,
        GroupServices groups,
        Delays delays,
        DelayTable delayTable,
        DeadLettering deadLettering) {}
