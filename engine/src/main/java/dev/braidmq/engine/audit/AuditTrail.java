package dev.braidmq.engine.audit;

import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.EngineLoop;
import java.util.EnumMap;
import java.util.Map;

/**
 * Writes who did what to the log, within each action's {@link Quota}, and says how much it left out. A line is written
 * when the change is decided, so a crash can leave a line without its change, but no change without its line.
 */
public final class AuditTrail {

    static final int REPORT_MILLIS = 10_000;

    private final EngineClock clock;
    private final EngineLoop loop;
    private final Map<Action, Quota> quotas = new EnumMap<>(Action.class);
    private boolean isReportDue;
    private long leftOutCount;
    private long failedLoginCount;

    public AuditTrail(EngineClock clock, EngineLoop loop) {
        this.clock = clock;
        this.loop = loop;
    }

    /** Returns a user who gives commands from somewhere. */
    public Actor actor(String user, Origin origin) {
        return new Actor(this, user, false, origin, null);
    }

    /** Returns someone who has logged in with a token. */
    public Actor bearer(String name, Origin origin) {
        return new Actor(this, name, true, origin, null);
    }

    /** Returns whoever started this process, and so acts without logging in. */
    public Actor operator() {
        return actor("", Origin.LOCAL);
    }

    /** Returns the log of a client's connection, which writes nothing until it is told to. */
    public ConnectionLog connection(Origin origin) {
        return new ConnectionLog(actor("", origin), clock);
    }

    public long failedLoginCount() {
        return failedLoginCount;
    }

    /** Returns how many lines have been left out since the start. */
    public long leftOutCount() {
        return leftOutCount;
    }

    /** Writes how many lines were left out since that was last said. It runs by itself, and once more on whichever thread closes the engine. */
    public synchronized void reportLeftOut() {
        isReportDue = false;
        quotas.forEach((action, quota) -> quota.takeLeftOut((source, count) -> new AuditLine(action, "left.out")
                .with("of", action.label())
                .withAny(Actor.fieldFor(source.isBearer()), source.user())
                .withAny("host", source.host())
                .with("lines", Long.toString(count))
                .write()));
    }

    void add(Actor actor, AuditEvent event) {
        failedLoginCount += event.action == Action.LOGIN_FAIL ? 1 : 0;
        if (AuditLine.isWanted(event.action) && admits(actor, event.action)) {
            AuditLine line = new AuditLine(event.action, event.action.label())
                    .withAny(Actor.fieldFor(actor.isBearer), actor.user)
                    .with("protocol", actor.origin.protocol())
                    .withAny("address", actor.origin.address())
                    .withAny("vhost", actor.vhost == null ? "" : actor.vhost);
            event.details.forEach(line::with);
            line.write();
        }
    }

    private synchronized boolean admits(Actor actor, Action action) {
        if (action.limit == Action.Limit.NONE
                || quotas.computeIfAbsent(action, absent -> new Quota(action.limit.lines))
                        .admits(Quota.Source.of(actor), clock.exactUptimeMillis())) {
            return true;
        }
        leftOutCount++;
        if (!isReportDue) {
            isReportDue = true;
            loop.schedule(REPORT_MILLIS, this::reportLeftOut);
        }
        return false;
    }
}
