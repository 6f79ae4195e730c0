package dev.braidmq.engine.queue;

import dev.braidmq.engine.queue.returns.Returns;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.OffsetSet;
import java.util.ArrayList;
import java.util.List;

/** The queues' share of the durable state. They are found through their vhost: see {@link Queue#in}. */
@Durable
public final class QueueTable implements DurableState {
    public record Declared(DestinationTable destinations, long id, Vhost vhost, String name, QueueSpec spec)
            implements Change {
        static final int TYPE = 21;

        static Declared read(FieldReader in, DestinationTable destinations) {
            return new Declared(
                    destinations, in.number(), destinations.readVhost(in), Fields.readText(in), QueueSpec.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id), vhost.name());
            Fields.writeText(out, name);
            spec.writeTo(out);
        }

        @Override
        public void apply() {
            destinations.add(new Queue(id, vhost, name, spec.shared(), destinations.index()));
        }
    }

    private final DestinationTable destinations;

    public QueueTable(DestinationTable destinations) {
        this.destinations = destinations;
    }

    @Override
    public void register(RecordTypes types) {
        types.add(Declared.TYPE, in -> Declared.read(in, destinations));
        CursorChanges.register(types, destinations);
        ReturnChanges.register(types, destinations);
    }

    @Override
    public void snapshot(Snapshot changes) {
        List<Queue> all = new ArrayList<>();
        destinations.vhosts().all().forEach(vhost -> all.addAll(Queue.allIn(vhost)));
        changes.addLazily(all.size(), at -> {
            Queue queue = all.get(at);
            return new Declared(destinations, queue.id(), queue.vhost(), queue.name(), queue.spec());
        });
        CursorChanges.snapshot(all, changes);
    }

    @Applies
    @Override
    public void startEpoch() {
        for (Queue queue : destinations.all(Queue.class)) {
            for (Cursor cursor : queue.cursors()) {
                cursor.forgetLeases();
            }
        }
    }

    @Override
    public void checkInvariants() {
        for (Queue queue : destinations.all(Queue.class)) {
            int above = Integer.MAX_VALUE;
            for (Cursor cursor : queue.cursors()) {
                Invariants.require(
                        queue.rankOf(cursor.lane()) < above, "a queue's lanes are in falling order", queue::describe);
                above = queue.rankOf(cursor.lane());
                Invariants.require(
                        cursor.readyCount() == 0 || cursor.isUnsettled(cursor.head()),
                        "a ready message is unsettled",
                        queue::describe);
                Invariants.require(
                        cursor.readyCount() <= cursor.sequence().size(),
                        "no more messages are ready than are kept",
                        queue::describe);
                checkReturns(cursor);
            }
        }
    }

    private static void checkReturns(Cursor cursor) {
        Returns returns = cursor.returns();
        if (returns == null) {
            return;
        }
        Returns.Image image = returns.image();
        OffsetSet all = image.counted();
        all.addAll(image.deferred());
        for (long offset = all.nextPresent(0); offset != Long.MAX_VALUE; offset = all.nextPresent(offset + 1)) {
            Invariants.require(
                    cursor.isUnsettled(offset),
                    "a cursor forgets the returns of what is settled",
                    cursor.queue()::describe);
        }
        Invariants.require(
                image.deferred().isEmpty() == (image.nextDueMillis() == Durations.NEVER),
                "a lane has a time to wake at exactly while it has deferred messages",
                cursor.queue()::describe);
    }
}
