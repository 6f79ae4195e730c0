package dev.braidmq.engine.mailbox;

import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.vhost.DestinationTable;

/** Registers the records that all mailboxes share. Each kind of mailbox adds its own part of a checkpoint. */
@Durable
public final class MailboxTable implements DurableState {
    private final DestinationTable destinations;

    public MailboxTable(DestinationTable destinations) {
        this.destinations = destinations;
    }

    @Override
    public void register(RecordTypes types) {
        MailboxChanges.register(types, destinations);
    }

    @Override
    public void snapshot(Snapshot changes) {}
}
