package dev.braidmq.engine.deadletter;

import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.Index;
import java.util.List;

/**
 * What is left of a deleted queue or channel that still owes dead letters. No client can name it, and it goes once it has
 * sent them.
 *
 * <p>It has the old queue's id, and with that its pending dead letters. If some of the ready messages may have been
 * expired or over a limit, it has those lanes too, until their heads have been looked at.
 */
@Durable
final class DeletedQueue extends Queue {
    final long deletedMillis;
    private final Address origin;

    /** In the order in which the old queue served them. */
    private final List<Integer> lanes;

    /** Its settings are those that were in force when it was deleted. */
    DeletedQueue(
            long id,
            Vhost vhost,
            Address origin,
            QueueSettings settings,
            long deletedMillis,
            List<Integer> lanes,
            Index index) {
        super(id, vhost, origin.name(), QueueSpec.PLAIN, index);
        this.origin = origin;
        this.lanes = lanes;
        this.deletedMillis = deletedMillis;
        setEffective(new EffectiveSettings(null, null, settings, null));
    }

    @Override
    public Address address() {
        return origin;
    }

    @Override
    public boolean needsHousekeeping() {
        return false;
    }

    @Override
    public String describe() {
        return "the deleted " + origin + " in vhost '" + vhost().name() + "'";
    }

    @Override
    public boolean isNamed() {
        return false;
    }

    @Override
    public boolean takesDelays() {
        return false;
    }

    @Override
    public EffectiveSettings settingsUnder(PolicyLookup policies) {
        return effective();
    }

    @Override
    public int rankOf(int lane) {
        return -lanes.indexOf(lane);
    }
}
