package dev.braidmq.engine;

import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.store.Pressure;
import dev.braidmq.store.Replica;
import dev.braidmq.store.Store;
import dev.braidmq.store.log.LogPosition;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The broker without its sockets. Only the engine thread calls it, apart from the constructor and {@link #close}.
 *
 * <p>The engine runs ahead of the disk, so nothing that it returns is safe yet. Before a protocol reveals a result it
 * calls {@link #flush} and waits until {@link #committedAddress} has reached what that returned.
 */
public final class Engine implements Closeable {
    /**
     * How long a batch of acknowledgements alone may stay open. Nobody waits for them, and a sync of their own would be
     * in the way of the next publish.
     */
    private static final int LINGER_MILLIS = 5;

    /** What the engine tells its host, on the engine thread. */
    public interface Listener {
        /** The committed address, the pressure or the free space may have changed. */
        void progressed();

        /** Nothing more will commit, and the process must stop. */
        void failed(Throwable cause);
    }

    private final Core core;
    private final EngineLoop loop;
    private final Listener listener;
    private final Logins logins;
    private final Administration administration;
    private final Administrators administrators;
    private final Catalog catalog;
    private final Connections connections;
    private final Runnable turn = this::takeTurn;
    private boolean ticking;
    private boolean turnRequested;
    private boolean lingering;
    private long wakeUpMillis = Chore.NO_ALARM;

    /** Recovers the data folder. It blocks, so call it before the engine thread has any other work. */
    public Engine(EngineOptions options, Environment environment, Listener listener) throws IOException {
        this.loop = environment.loop();
        this.listener = listener;
        this.core = new Core(options, environment, this::requestTurn, new StoreEvents());
        this.logins = new Logins(core);
        this.administration = new Administration(core);
        this.administrators = new Administrators(core, administration);
        this.catalog = new Catalog(core);
        this.connections = new Connections(core);
        core.formats.listen(administration, core.store::renewCheckpoints);
    }

    /** Begins a new epoch. It comes before any other call, unless the engine has been following. */
    public void start() {
        core.readClock();
        core.deadLettering.prepareForEpoch();
        core.record(new BrokerChanges.EpochStarted());
        core.formats.finishUpgrade(core);
        administrators.provide();
        core.state.vhosts.values().forEach(vhost -> vhost.mailboxes().forEach(core::review));
        core.state.vhosts.values().forEach(vhost -> LinkFeed.reviewAll(core, vhost));
        core.deadLettering.resume();
        core.undeliverables.resume();
        core.agenda.wake(core.timerFeed);
        core.agenda.wake(core.keys);
        startTicking();
    }

    /**
     * Starts as a member of a cluster, which applies what its replica receives. It has no sessions and runs no
     * chores until the replica leads and {@link #start} is called.
     */
    public Replica follow() {
        startTicking();
        return core.store.replica();
    }

    /** Returns the position after the last closed batch. */
    public LogPosition logEnd() {
        return core.store.end();
    }

    public Logins logins() {
        return logins;
    }

    public Administration administration() {
        return administration;
    }

    public Administrators administrators() {
        return administrators;
    }

    public Catalog catalog() {
        return catalog;
    }

    public Connections connections() {
        return connections;
    }

    /** Begins a backup that has all that was done so far. It fails with an IOException if none can be taken now. */
    public CompletableFuture<Backup> backUp() {
        return core.store.holdFiles().thenApply(Backup::new);
    }

    /** Opens a session for someone who has logged in, or refuses. */
    public Session openSession(Principal principal, String vhost, Session.Listener sessionListener) {
        core.access.requireStillServed(principal);
        return Session.open(core, principal, vhost, sessionListener);
    }

    /**
     * Opens a session for a protocol that has no way to name a vhost: in the default one if the user may use that, and
     * otherwise in the first by name that they may.
     */
    public Session openSession(Principal principal, Session.Listener sessionListener) {
        List<String> permitted = core.state.vhosts.values().stream()
                .filter(vhost -> !principal.isAnonymous() && vhost.permissions.containsKey(principal.name()))
                .map(vhost -> vhost.name)
                .toList();
        boolean isDefault = permitted.isEmpty() || permitted.contains(Vhost.DEFAULT);
        return openSession(principal, isDefault ? Vhost.DEFAULT : permitted.get(0), sessionListener);
    }

    /** Returns the size above which a body must come through {@link #upload}. */
    public int maxWholeBodyBytes() {
        return core.options.partBytes();
    }

    /** Starts to receive a body. Nothing is allocated until its bytes come. */
    public Upload upload(int bodyBytes) {
        return new Upload(core, bodyBytes);
    }

    /** Starts to read the body of a message that does not have it at hand. */
    public BodyStream openBody(Message message, Runnable onLoaded) {
        return new BodyStream(core, message.parts(), onLoaded);
    }

    /** Returns what reads a message's properties. */
    public Dialect dialectOf(Envelope envelope) {
        return core.dialectOf(envelope);
    }

    /** Returns the time by the clock that delays and retention follow. */
    public long nowMillis() {
        return core.environment.clock().millis();
    }

    /** Returns a name that nobody can guess. */
    public String randomName(String prefix) {
        return randomName(core, prefix);
    }

    static String randomName(Core core, String prefix) {
        byte[] bytes = new byte[16];
        core.environment.random().nextBytes(bytes);
        return prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    /** Makes the deliveries that are due, and returns the address at whose commit all that was done so far is safe. */
    public long flush() {
        catchUp();
        return core.store.flush();
    }

    /** Says that a client waits for an address that {@link #flush} returned, which may then commit sooner. */
    public void awaited(long address) {
        core.store.awaited(address);
    }

    public long committedAddress() {
        return core.store.committedAddress();
    }

    /** Whether a commit is on the disk, and not only written. */
    public boolean syncsEachCommit() {
        return core.options.store().syncEachCommit();
    }

    /** Whether publishers must wait a moment for the disk to catch up. */
    public boolean isCongested() {
        return core.store.pressure() != Pressure.NONE;
    }

    /** Whether every command must wait for the disk to catch up. */
    public boolean isStalled() {
        return core.store.pressure() == Pressure.EVERYONE;
    }

    /** Whether publishers must wait until space is freed, which may be long. */
    public boolean isLowOnSpace() {
        return core.store.isLowOnSpace();
    }

    /** Returns what an operator should know. It is empty when all is well. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>(core.store.problems());
        if (core.keys.feed.isFull()) {
            problems.add("Redis writes are refused, as the keys take more than " + core.options.keyspaceBytes()
                    + " bytes; delete some, or raise --redis-max-memory and the heap");
        }
        return problems;
    }

    /** Ends every session, makes all that was done durable, and writes a checkpoint. */
    public CompletableFuture<Void> stop() {
        endSessions();
        return core.store.stop();
    }

    /** Ends every session and chore, and takes no more. What was done still commits. */
    public void endSessions() {
        if (!core.stopping) {
            core.sessions.forEach(session -> session.leases.forEach(Leases::recordAttempts));
        }
        core.stopping = true;
        List.copyOf(core.sessions).forEach(session -> session.terminate(Session.SHUTDOWN));
        core.store.flush();
    }

    /** Gives up after an error that may have left a command half done. What is not yet in a closed batch is lost. */
    public void abandon(Throwable cause) {
        core.store.fail(cause);
    }

    /** Closes the files. The engine's threads must have ended. */
    @Override
    public void close() throws IOException {
        core.store.close();
    }

    private void startTicking() {
        if (!ticking) {
            ticking = true;
            loop.schedule(Store.TICK_MILLIS, this::tick);
        }
    }

    private void catchUp() {
        core.readClock();
        core.runChores();
    }

    private void requestTurn() {
        if (!turnRequested) {
            turnRequested = true;
            loop.execute(turn);
        }
    }

    /** Runs after the input that came together has all been handled, so that it shares a batch. */
    private void takeTurn() {
        catchUp();
        if (core.store.flushUnlessAllHeldBack() && !lingering) {
            lingering = true;
            loop.schedule(LINGER_MILLIS, this::endLingering);
        }
        turnRequested = false;
        long dueMillis = core.agenda.nextDueMillis();
        if (dueMillis < wakeUpMillis && dueMillis - core.nowMillis <= Store.TICK_MILLIS && !core.stopping) {
            wakeUpMillis = dueMillis;
            loop.schedule(Math.max(0, dueMillis - core.nowMillis), () -> {
                if (wakeUpMillis == dueMillis) {
                    wakeUpMillis = Chore.NO_ALARM;
                    wakeDue();
                }
            });
        }
    }

    private void endLingering() {
        lingering = false;
        if (!core.stopping) {
            flush();
        }
    }

    /** Alarms are on the wall clock, which can jump, so no sleep is longer than a tick. */
    private void tick() {
        if (!core.stopping) {
            loop.schedule(Store.TICK_MILLIS, this::tick);
            core.store.tick();
            wakeDue();
        }
    }

    private void wakeDue() {
        core.readClock();
        core.agenda.wakeDue(core.nowMillis);
        requestTurn();
    }

    private final class StoreEvents implements Store.Listener {
        @Override
        public void batchClosing() {
            core.recordProgress();
        }

        @Override
        public void progressed() {
            // Chores go first, or busy publishers would always take the room that has just been made.
            if (!isStalled()) {
                core.agenda.wakeBlocked();
                catchUp();
            }
            listener.progressed();
        }

        @Override
        public void failed(Throwable cause) {
            core.stopping = true;
            listener.failed(cause);
        }
    }
}
