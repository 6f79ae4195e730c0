package dev.braidmq.engine.damage;

import dev.braidmq.engine.deadletter.DeadLettering;
import dev.braidmq.engine.delay.DamagedTimers;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.keyspace.DamagedValues;
import dev.braidmq.engine.keyspace.LostKeys;
import dev.braidmq.engine.link.LinkRunners;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.undeliverable.Undeliverables;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.Store;

/** What finding, describing and giving up damage work with. */
public record DamageServices(
        Scheduler scheduler,
        Store store,
        DestinationTable destinations,
        GroupServices groups,
        CursorProgress progress,
        DamagedTimers timers,
        DeadLettering deadLettering,
        Undeliverables undeliverables,
        DamagedValues values,
        LostKeys lostKeys,
        LinkRunners links) {
    Recorder recorder() {
        return groups.recorder();
    }
}
