package dev.braidmq.engine.deadletter;

import dev.braidmq.engine.queue.CursorChanges;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.index.OffsetSet;
import java.util.List;

/** The share of the durable state of dead letters that are yet to be sent. Their queues hold them, deleted ones too. */
@Durable
public final class DeadLetterTable implements DurableState {
    private final DestinationTable destinations;

    public DeadLetterTable(DestinationTable destinations) {
        this.destinations = destinations;
    }

    @Override
    public void register(RecordTypes types) {
        DeadLetterChanges.register(types, destinations);
    }

    @Override
    public void snapshot(Snapshot changes) {
        for (DeletedQueue queue : destinations.all(DeletedQueue.class)) {
            List<DeadLetterChanges.KeptLane> lanes = queue.cursors().stream()
                    .map(cursor -> new DeadLetterChanges.KeptLane(cursor.lane(), new OffsetSet(), 0))
                    .toList();
            changes.add(new DeadLetterChanges.DeletedOwing(
                    destinations,
                    queue.id(),
                    queue.vhost(),
                    queue.address(),
                    queue.settings(),
                    queue.deletedMillis,
                    lanes));
            CursorChanges.snapshot(List.of(queue), changes);
        }
    }
}
