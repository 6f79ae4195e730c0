package dev.braidmq.engine.session;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.routing.ExchangeTable;
import dev.braidmq.engine.routing.StandardExchanges;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostChanges;
import dev.braidmq.engine.vhost.VhostSettings;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The commands on whole vhosts. The caller has checked that whoever asks may do so. Each method that adds returns
 * whether the vhost is new.
 */
public final class Vhosts {
    private final Recorder recorder;
    private final MemoryBudget budget;
    private final VhostTable vhosts;
    private final ExchangeTable exchanges;
    private final VhostDeletions deletions;

    public Vhosts(
            Recorder recorder,
            MemoryBudget budget,
            VhostTable vhosts,
            ExchangeTable exchanges,
            VhostDeletions deletions) {
        this.recorder = recorder;
        this.budget = budget;
        this.vhosts = vhosts;
        this.exchanges = exchanges;
        this.deletions = deletions;
    }

    public List<String> names() {
        return vhosts.open().stream().map(Vhost::name).toList();
    }

    public VhostSettings settings(String name) {
        return vhosts.require(name).settings();
    }

    public boolean add(String name, Actor by) {
        return set(name, VhostSettings.Update.NOTHING, by);
    }

    private boolean make(String name) {
        Names.require("vhost", name);
        if (vhosts.find(name) != null) {
            return false;
        }
        recorder.requireRunning();
        deletions.finish(name);
        requireRoom(name, VhostSettings.NONE);
        record(new VhostChanges.Added(vhosts, name));
        StandardExchanges.declare(recorder, exchanges, vhosts.require(name));
        return true;
    }
    /** Makes a vhost if need be, and changes what an update names. */
    public boolean set(String name, VhostSettings.Update update, Actor by) {
        VhostSettings settings = update.appliedTo(vhosts.find(name) != null ? settings(name) : VhostSettings.NONE);
        requireRoom(name, settings);
        boolean isNew = make(name);
        boolean differs = !settings.equals(settings(name));
        if (differs) {
            record(new VhostChanges.SettingsSet(vhosts.require(name), settings));
        }
        if (isNew || differs) {
            by.in(name).did(settings.toEvent(isNew));
        }
        return isNew;
    }
    /** Deletes a vhost with all that is in it, and sends its clients away, unless it is protected. */
    public void delete(String name, Actor by) {
        Vhost vhost = vhosts.require(name);
        if (vhost.settings().isProtected()) {
            throw new Refusal(
                    Refusal.Kind.LOCKED,
                    "Refusing to delete virtual host '" + name + "' because it is protected from deletion");
        }
        recorder.requireRunning();
        by.in(name).did(Action.VHOST_DELETE.event());
        deletions.delete(vhost);
    }

    /** Completes on the engine thread once all that a deleted vhost held has gone, which may take many turns. */
    public CompletableFuture<Void> whenGone(String name) {
        return deletions.whenGone(name);
    }

    private void requireRoom(String name, VhostSettings settings) {
        Vhost current = vhosts.find(name);
        budget.requireRoom(
                Vhost.priceOf(name, settings)
                        + (current == null ? StandardExchanges.memoryBytes(name) : -current.memoryBytes()),
                "this vhost");
    }

    private void record(Change change) {
        recorder.requireRunning();
        recorder.record(change);
    }
}
