package dev.braidmq.engine.session;

import dev.braidmq.engine.access.AccessRules;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.access.Token;
import dev.braidmq.engine.access.UserTable;
import dev.braidmq.engine.audit.AuditTrail;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** The open sessions. It lets a client in only while it has the right, and sends it away when that goes. */
public final class Sessions {
    /** A session and its connection. None is refused for that, since deleting takes one too. */
    private static final int SESSION_BYTES = 4096;

    private final Recorder recorder;
    private final EngineClock clock;
    private final Scheduler scheduler;
    private final VhostTable vhosts;
    private final UserTable users;
    private final AccessRules rules;
    private final AuditTrail audit;
    private final Function<Rights, SessionParts> parts;

    private final ConnectionQuotas quotas;
    private final Set<Session> open = new LinkedHashSet<>();

    public Sessions(
            Recorder recorder,
            EngineClock clock,
            Scheduler scheduler,
            VhostTable vhosts,
            UserTable users,
            AccessRules rules,
            AuditTrail audit,
            Function<Rights, SessionParts> parts) {
        this.recorder = recorder;
        this.clock = clock;
        this.scheduler = scheduler;
        this.vhosts = vhosts;
        this.users = users;
        this.rules = rules;
        this.audit = audit;
        this.parts = parts;
        this.quotas = new ConnectionQuotas(vhosts, users);
    }

    public ConnectionQuotas quotas() {
        return quotas;
    }

    /**
     * Opens a session for someone who has logged in, or refuses.
     *
     * @param isConnection whether the limits on connections and channels apply
     */
    public Session open(Principal principal, String vhost, Session.Listener listener, boolean isConnection) {
        rules.requireStillServed(principal);
        Token token = principal.token();
        if (token != null && token.expiryMillis() <= clock.exactMillis()) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, Token.EXPIRED);
        }
        Rights rights = new Rights(users, principal, vhosts.require(vhost), principal.actorIn(audit, Origin.LOCAL));
        recorder.requireRunning();
        rights.requireVhost();
        if (isConnection) {
            quotas.requireRoom(rights, listener);
        }
        Session session = new Session(this, parts.apply(rights), listener, clock.exactMillis());
        open.add(session);
        if (isConnection) {
            session.uncount = quotas.enter(session, listener);
        }
        session.parts.memory().add(SESSION_BYTES);
        if (token != null) {
            session.expiry = new TokenExpiry(scheduler, session);
            session.expiry.follow(token);
        }
        return session;
    }
    /** Ends the sessions, or some of their consumers, if what allowed them has been taken away. */
    public void reviewAccess() {
        for (Session session : all()) {
            String barred = session.rights().whyBarred();
            if (barred != null) {
                session.terminate(barred);
            } else if (!rules.stillServes(session.rights().principal())) {
                session.terminate(AccessRules.SECURED);
            } else {
                session.consumers().reviewAccess();
            }
        }
    }

    public void terminateAll(String reason) {
        all().forEach(session -> session.terminate(reason));
    }

    List<Session> all() {
        return List.copyOf(open);
    }

    boolean isOpen(Session session) {
        return open.contains(session);
    }

    boolean remove(Session session) {
        boolean wasOpen = open.remove(session);
        if (wasOpen) {
            session.parts.memory().add(-SESSION_BYTES);
            session.uncount.run();
            if (session.expiry != null) {
                session.expiry.follow(null);
            }
        }
        return wasOpen;
    }
}
