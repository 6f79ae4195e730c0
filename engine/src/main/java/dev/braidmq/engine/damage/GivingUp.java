package dev.braidmq.engine.damage;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.runtime.PendingRead;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.format.DamageException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An operator's command to drop one damaged blob or page from all who hold it. Its result is how many messages went. */
final class GivingUp implements PendingRead.Step<Long> {
    private static final Logger LOG = LoggerFactory.getLogger(GivingUp.class);

    /** After so long it does not wait for the search to end, and goes by the holders that are known. */
    private static final long PATIENCE_MILLIS = 5000;

    private static final long POLL_MILLIS = 10;

    private enum Stage {
        START,
        REREADING,
        REREAD,
        REMOVING
    }

    private final DamageServices services;
    private final DamageList list;
    private final Owners owners;
    private final Finding finding;
    private final Actor by;
    private Stage stage = Stage.START;
    private @Nullable IOException failure;
    private @Nullable Removal removal;
    private long startMillis;
    private boolean hasRemovedAny;

    GivingUp(DamageServices services, DamageList list, Owners owners, Finding finding, Actor by) {
        this.services = services;
        this.list = list;
        this.owners = owners;
        this.finding = finding;
        this.by = by;
    }

    @Override
    public @Nullable Long attempt(Task pending) throws IOException {
        if (!isConfirmed(pending)) {
            return null;
        }
        if (!finding.isSearched() && pending.uptimeMillis() - startMillis < PATIENCE_MILLIS) {
            pending.wakeAfter(POLL_MILLIS);
            return null;
        }
        if (removal == null) {
            removal = new Removal(services, pending);
        }
        boolean hasRemovedNow = false;
        for (Holder holder : List.copyOf(finding.holders)) {
            Owners.Owner before = owners.of(holder);
            if (before != null) {
                if (!removal.removeFrom(holder)) {
                    return null;
                }
                hasRemovedNow |= !before.equals(owners.of(holder));
                owners.wake(holder);
            }
        }
        hasRemovedAny |= hasRemovedNow;
        list.prune(finding);
        if (hasRemovedNow && finding.hasMoreHolders) {
            startMillis = pending.uptimeMillis();
            pending.wakeAfter(POLL_MILLIS);
            return null;
        }
        requireAnyRemoved();
        LOG.warn("Damage {} was given up; messages dropped: {}", finding.what.id(), removal.droppedCount());
        by.did(Action.DAMAGE_DROP.named(finding.what.id()).with("messages", removal.droppedCount()));
        return removal.droppedCount();
    }

    /** Nothing is dropped for a read that went wrong once. */
    private boolean isConfirmed(Task pending) throws IOException {
        if (stage == Stage.START) {
            stage = Stage.REREADING;
            startMillis = pending.uptimeMillis();
            services.store().readAgain(finding.what, result -> {
                failure = result;
                stage = Stage.REREAD;
                pending.wake();
            });
        } else if (stage == Stage.REREAD) {
            if (failure == null) {
                list.healed(finding);
                throw Refusal.precondition("nothing was given up, as " + finding.what.id() + " can be read again");
            } else if (!(failure instanceof DamageException)) {
                throw failure;
            }
            stage = Stage.REMOVING;
        }
        return stage == Stage.REMOVING;
    }

    private void requireAnyRemoved() {
        if (hasRemovedAny) {
            return;
        }
        String id = finding.what.id();
        if (!finding.holders.isEmpty()) {
            throw new Refusal(
                    Refusal.Kind.LOCKED,
                    "a consumer holds " + id + "; wait until it is done with it, or close its connection");
        }
        throw finding.isSearched()
                ? Refusal.notFound("nothing holds " + id + " any more")
                : new Refusal(Refusal.Kind.LOCKED, "the owner of " + id + " is still being looked for; try again");
    }
}
