package dev.braidmq.engine.runtime;

import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.Store;

/** Logs changes and applies them. It is the only way for a command or a task to change durable state. */
public final class Recorder {
    /** What clients are told when the engine stops. */
    public static final String SHUTDOWN = "broker forced connection closure with reason 'shutdown'";

    private final Store store;
    private final EngineClock clock;
    private final Scheduler scheduler;
    private final FormatLevel formatLevel;

    public Recorder(Store store, EngineClock clock, Scheduler scheduler, FormatLevel formatLevel) {
        this.formatLevel = formatLevel;
        this.store = store;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    /** Logs a change and applies it. If that fails the state is unknown, so the engine stops and the batch is lost. */
    public void record(Change change) {
        try {
            formatLevel.check(change);
            store.append(change);
            change.apply();
        } catch (RuntimeException | Error e) {
            store.fail(e);
            throw e;
        }
        scheduler.requestTurn();
    }

    /**
     * Whether the format level has a type of record. Until it has, a command that needs the type refuses, or does
     * without, before it records anything: {@link #record} would stop the engine.
     */
    public boolean allows(int type) {
        return formatLevel.allows(type);
    }

    /** Logs a format level, unless it has been reached, and has the open batch and all later ones written at it. */
    public void raiseFormatLevel(int level) {
        store.raiseFormat(Math.max(level, formatLevel.current()));
        if (level > formatLevel.current()) {
            record(new FormatLevel.Raised(formatLevel, level));
        }
    }

    /** Starts a command that may log much: it gets a fresh batch if the open one is large, and a fresh time. */
    public void beginCommand() {
        store.boundary();
        clock.refresh();
    }
    /** Marks a point where the open batch may close. What is recorded between two such points commits atomically. */
    public void boundary() {
        store.boundary();
    }
    /** Whether the engine is stopping. Sessions then end without recording anything, as they would in a crash. */
    public boolean isStopping() {
        return scheduler.isStopped();
    }
    /** Refuses a command that does not come through a session, once the engine is stopping. */
    public void requireRunning() {
        if (isStopping()) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, SHUTDOWN);
        }
    }
}
