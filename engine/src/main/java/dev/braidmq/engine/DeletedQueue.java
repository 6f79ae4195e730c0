package dev.braidmq.engine;

import dev.braidmq.store.index.Index;
import org.jspecify.annotations.Nullable;

/**
 * What is left of a deleted queue or channel that still owes dead letters. No client can name it, and it goes once it has
 * sent them. Durable state.
 *
 * <p>It has the old queue's id, and with that its pending dead letters. If some of the ready messages may have been
 * expired or over a limit, it has those lanes too, until their heads have been looked at.
 */
final class DeletedQueue extends Queue {
    final long deletedMillis;
    private final Address origin;

    /** The arguments are the settings that were in force, whether a policy or a declaration gave them. */
    DeletedQueue(long id, Vhost vhost, Address origin, QueueSpec spec, long deletedMillis, Index index) {
        super(id, vhost, origin.name(), spec, index);
        this.origin = origin;
        this.deletedMillis = deletedMillis;
    }

    @Override
    Address address() {
        return origin;
    }

    @Override
    boolean needsHousekeeping() {
        return false;
    }

    @Override
    String describe() {
        return "the deleted " + origin + " in vhost '" + vhost.name + "'";
    }

    @Override
    void applyPolicy(@Nullable Policy policy) {
        // It keeps the settings that it was deleted with.
    }
}
