package dev.braidmq.engine;

import dev.braidmq.engine.access.Logins;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.access.Users;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.audit.AuditTrail;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.damage.DamageList;
import dev.braidmq.engine.definitions.Importer;
import dev.braidmq.engine.keyspace.events.KeyNotifier;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.BodyStream;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.policy.Policies;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.publish.AdmissionControl;
import dev.braidmq.engine.publish.Firehose;
import dev.braidmq.engine.recovery.Formats;
import dev.braidmq.engine.routing.StandardExchanges;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.Environment;
import dev.braidmq.engine.runtime.ExtraFeature;
import dev.braidmq.engine.runtime.MemoryUse;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.WorkPool;
import dev.braidmq.engine.session.Administrators;
import dev.braidmq.engine.session.ConnectionQuotas;
import dev.braidmq.engine.session.Connections;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.session.Vhosts;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.Pressure;
import dev.braidmq.store.Replica;
import dev.braidmq.store.Store;
import dev.braidmq.store.StoreThreads;
import dev.braidmq.store.format.FormatRange;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.log.LogPosition;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The broker without its sockets. Only the engine thread calls it, apart from the constructor and {@link #close}.
 *
 * <p>The engine runs ahead of the disk, so nothing that it returns is safe yet. Before a protocol reveals a result it
 * calls {@link #flush} and waits until {@link #committedAddress} has reached what that returned.
 */
public final class Engine implements Closeable {

    /** What the engine tells its host, on the engine thread. */
    public interface Listener {
        /** The committed address, the pressure or the free space may have changed. */
        void progressed();

        /** Nothing more will commit, and the process must stop. */
        void failed(Throwable cause);
    }

    private final EngineOptions options;
    private final Listener listener;
    private final EngineClock clock;
    final BrokerState state;
    private final List<ExtraFeature> extras;
    private final Formats formats;
    final Store store;
    private final Turns turns;
    final Features features;
    private final AdmissionControl admission;
    private boolean started;
    /** Recovers the data folder. It blocks, so call it before the engine thread has any other work. */
    public Engine(EngineOptions options, Environment environment, Listener listener) throws IOException {
        this.options = options;
        this.listener = listener;
        this.clock = new EngineClock(environment.clock());
        this.extras = options.extras().stream().map(Supplier::get).toList();
        this.state = new BrokerState(new Index(), options.store().formats(), extras);
        // Nobody knows yet how much of the budget the rest of the state takes.
        long cacheBytes = Math.min(options.keyspaceBytes(), options.heap().budgetBytes() / 8);
        state.keys().keyspace().limitMemory(cacheBytes, options.leastPageBytes());
        this.formats = new Formats(state);
        StoreThreads threads = new StoreThreads(
                environment.loop(),
                environment.sync(),
                environment.reads(),
                environment.maintenance(),
                environment.clock()::uptimeNanos);
        this.store = Store.open(
                environment.disk(),
                options.store(),
                threads,
                environment.random(),
                state.destinations().index(),
                formats,
                new StoreEvents());
        this.turns = new Turns(environment.loop(), clock, store);
        this.features = new Features(options, environment, state, store, turns.scheduler(), clock);
        this.admission = features.newAdmissionControl();
        formats.listen(store::renewCheckpoints);
    }
    /** Begins a new epoch. It comes before any other call, unless the engine has been following. */
    public void start() {
        clock.refresh();
        // A single node has nobody to wait for. A cluster's leader raises the level further once all members can
        // follow.
        FormatRange supported = options.store().formats();
        raiseFormatLevel(options.store().replicated() ? supported.oldest() : supported.newest());
        features.deduplicator.resume();
        features.vhostDeletions.resume();
        formats.prepareForEpoch(features.recorder, store, features.deadLettering);
        features.deadLettering.prepareForEpoch();
        features.recorder.record(new BrokerState.EpochStarted(state));
        formats.finishUpgrade(features.recorder);
        Vhost usual = state.vhosts().find(Vhost.DEFAULT);
        if (usual != null) {
            StandardExchanges.declare(features.recorder, state.exchanges(), usual);
        }
        features.administrators.provide(store.end().address() == 0);
        for (Vhost vhost : state.vhosts().all()) {
            features.policies.resume(vhost);
            vhost.all(Mailbox.class).forEach(features.dispatchers::review);
            features.links.reviewAll(vhost);
        }
        features.deadLettering.resume();
        features.undeliverables.reviewAll();
        features.preparedChecks.resume(state.destinations().all(Topic.class), clock.uptimeMillis());
        features.delays.resume();
        features.keyspace.wake();
        extras.forEach(extra -> extra.start(features.recorder, turns.scheduler()));
        turns.startTicking();
        started = true;
        assert invariantsHold();
    }

    /**
     * Starts as a member of a cluster, which applies what its replica receives. It has no sessions and runs no
     * tasks until the replica leads and {@link #start} is called.
     */
    public Replica follow() {
        turns.startTicking();
        return store.replica();
    }

    /** Logs a format level that every node supports, once it has started. One that is no higher changes nothing. */
    public void raiseFormatLevel(int level) {
        if (!features.recorder.isStopping()) {
            features.recorder.raiseFormatLevel(level);
        }
    }

    /** Returns the position after the last closed batch. */
    public LogPosition logEnd() {
        return store.end();
    }

    public AuditTrail audit() {
        return features.audit;
    }

    public Logins logins() {
        return features.logins;
    }

    public Users users() {
        return features.users;
    }

    public Administrators administrators() {
        return features.administrators;
    }

    public Vhosts vhosts() {
        return features.vhosts;
    }

    public Firehose firehose() {
        return features.firehose;
    }

    public Policies policies() {
        return features.policies;
    }

    public Importer importer() {
        return features.importer;
    }

    public Catalog catalog() {
        return features.catalog;
    }

    public KeyNotifier keyNotifier() {
        return features.keyNotifier;
    }

    public Connections connections() {
        return features.connections;
    }

    /** Begins a backup that has all that was done so far. It fails with an IOException if none can be taken now. */
    public CompletableFuture<Backup> backUp(Actor by) {
        return store.holdFiles().thenApply(files -> {
            by.did(Action.BACKUP.event());
            return new Backup(files);
        });
    }

    /** Opens a connection's session for someone who has logged in, or refuses. The listener stands for the connection. */
    public Session openSession(Principal principal, String vhost, Session.Listener sessionListener) {
        return features.sessions.open(principal, vhost, sessionListener, true);
    }

    /**
     * Opens a session for a protocol that has no way to name a vhost: in the default one if the user may use that, and
     * otherwise in the first by name that they may.
     */
    public Session openSession(Principal principal, Session.Listener sessionListener) {
        return openSession(principal, usualVhostOf(principal), sessionListener);
    }

    /** Opens a session that is no connection, and so under no limit on those: an HTTP request's, or the application's. */
    public Session openUncountedSession(Principal principal, String vhost, Session.Listener sessionListener) {
        return features.sessions.open(principal, vhost, sessionListener, false);
    }

    public Session openUncountedSession(Principal principal, Session.Listener sessionListener) {
        return openUncountedSession(principal, usualVhostOf(principal), sessionListener);
    }

    public ConnectionQuotas quotas() {
        return features.sessions.quotas();
    }

    private String usualVhostOf(Principal principal) {
        List<String> permitted = features.users.vhostsOf(principal);
        return permitted.isEmpty() || permitted.contains(Vhost.DEFAULT) ? Vhost.DEFAULT : permitted.get(0);
    }

    /** Returns the size above which a body must come through {@link #upload}. */
    public int maxWholeBodyBytes() {
        return options.partBytes();
    }

    /** Starts to receive a body. Nothing is allocated until its bytes come. */
    public Upload upload(int bodyBytes) {
        return features.bodies.upload(bodyBytes);
    }

    /** Starts to read the body of a message that does not have it at hand. */
    public BodyStream openBody(Message message, Runnable onLoaded) {
        return features.bodies.open(message, onLoaded);
    }

    /** Moves output from memory to the log, and starts to read it. Returns null if the disk has no room. */
    public @Nullable BodyStream spill(ByteBuffer output, Runnable onLoaded) {
        return features.bodies.spill(output, onLoaded);
    }

    /** Returns what reads a message's properties. */
    public Dialect dialectOf(Envelope envelope) {
        return features.dialects.of(envelope);
    }

    /** Returns the time by the wall clock, which delays and retention follow. */
    public long nowMillis() {
        return clock.exactMillis();
    }

    /** Returns how long the broker has run, by the monotonic clock that timeouts and rates follow. */
    public long uptimeMillis() {
        return clock.exactUptimeMillis();
    }

    /** Returns a name that nobody can guess. */
    public String randomName(String prefix) {
        return features.names.next(prefix);
    }

    /** Makes the deliveries that are due, and returns the address at whose commit all that was done so far is safe. */
    public long flush() {
        return turns.flush();
    }

    /** Says that a client waits for an address that {@link #flush} returned, which may then commit sooner. */
    public void awaited(long address) {
        store.awaited(address);
    }

    public long committedAddress() {
        return store.committedAddress();
    }

    /** Whether a commit is on the disk, and not only written. */
    public boolean syncsEachCommit() {
        return options.store().syncEachCommit();
    }

    /** Says whether work may go on that belongs to no session. */
    public Admission admit(Admission.Work work) {
        return admission.admit(work);
    }

    public MemoryUse memoryUse() {
        return features.budget.use();
    }

    /** Whether creating things is refused for lack of memory. */
    public boolean isShortOfMemory() {
        return features.budget.problem() != null;
    }

    /** See {@link MemoryBudget#hold}. */
    public Runnable holdMemory(long bytes, String what) {
        return features.budget.hold(bytes, what);
    }

    /** Opens the count of what a protocol's clients hold of the heap for one kind of work in progress. */
    public WorkPool openPool(long maxBytes) {
        return features.budget.openPool(maxBytes);
    }

    /** Returns what is set aside as damaged. */
    public DamageList damage() {
        return features.damage;
    }

    /** Returns what an operator should know, without the names of users' things. It is empty when all is well. */
    public List<String> problems() {
        return problems(vhost -> false);
    }

    /** Does the same, with the names that are in the vhosts which the reader may know of. */
    public List<String> problems(Predicate<String> mayKnowVhost) {
        List<String> problems = new ArrayList<>(store.problems());
        problems.addAll(features.damage.problems(mayKnowVhost));
        String budgetProblem = features.budget.problem();
        if (budgetProblem != null) {
            problems.add(budgetProblem);
        }
        String importProblem = features.importer.problem();
        if (importProblem != null) {
            problems.add(importProblem);
        }
        return problems;
    }

    /**
     * Checks all that must hold once it has started, and throws IllegalStateException if anything does not. It goes through the
     * whole state, so only tests call it, and the engine itself where assertions are on.
     */
    public boolean invariantsHold() {
        state.checkInvariants();
        features.dispatchers.checkInvariants();
        return true;
    }

    /** Ends every session, makes all that was done durable, and writes a checkpoint. */
    public CompletableFuture<Void> stop() {
        endSessions();
        return store.stop();
    }

    /** Ends every session and task, and takes no more. What was done still commits. */
    public void endSessions() {
        assert turns.scheduler().isStopped() || !started || invariantsHold();
        turns.scheduler().stop();
        features.sessions.terminateAll(Recorder.SHUTDOWN);
        store.flush();
    }

    /** Gives up after an error that may have left a command half done. What is not yet in a closed batch is lost. */
    public void abandon(Throwable cause) {
        store.fail(cause);
    }

    /** Closes the files. The engine's threads must have ended. */
    @Override
    public void close() throws IOException {
        features.audit.reportLeftOut();
        store.close();
    }

    private final class StoreEvents implements Store.Listener {
        @Override
        public void batchClosing() {
            features.progress.record();
        }

        @Override
        public void progressed() {
            features.keyspace.fitCache();
            // Tasks go first, or busy publishers would always take the room that has just been made.
            if (store.pressure() != Pressure.EVERYONE) {
                turns.scheduler().wakeBlocked();
                turns.catchUp();
            }
            listener.progressed();
        }

        @Override
        public void failed(Throwable cause) {
            turns.scheduler().stop();
            listener.failed(cause);
        }
    }
}
