package dev.braidmq.engine.audit;

import dev.braidmq.engine.value.Address;
import org.jspecify.annotations.Nullable;

/** Whoever gives a command. The command tells it what it has changed, and says nothing if it has changed nothing. */
public final class Actor {

    /** The broker at its own work, such as carrying a link's messages, which is in no trail. */
    public static final Actor BROKER = new Actor(null, "", false, Origin.LOCAL, null);

    private final @Nullable AuditTrail trail;

    /** Empty if nobody has logged in. */
    final String user;

    /** Whether the name is from a token, and so not that of a stored user. */
    final boolean isBearer;

    final Origin origin;
    final @Nullable String vhost;

    Actor(@Nullable AuditTrail trail, String user, boolean isBearer, Origin origin, @Nullable String vhost) {
        this.trail = trail;
        this.user = user;
        this.isBearer = isBearer;
        this.origin = origin;
        this.vhost = vhost;
    }

    /** Returns the same one, acting in a vhost. */
    public Actor in(String vhostName) {
        return new Actor(trail, user, isBearer, origin, vhostName);
    }

    public Actor from(Origin other) {
        return new Actor(trail, user, isBearer, other, vhost);
    }

    /** Returns the field that names it in the log. */
    static String fieldFor(boolean isBearer) {
        return isBearer ? "bearer" : "user";
    }

    /** Puts an event in the trail. */
    public void did(AuditEvent event) {
        if (trail != null) {
            trail.add(this, event);
        }
    }

    /** Does so for a purge, if that dropped anything. {@code what} says which of the target's messages it took. */
    public void purged(Address target, String what, long count) {
        if (count > 0) {
            did(Action.PURGE.on(target).with("what", what).with("messages", count));
        }
    }

    /** Does so for a pause or its end, if that changes anything. */
    public void paused(Address target, boolean was, boolean is) {
        if (was != is) {
            did((is ? Action.PAUSE : Action.RESUME).on(target));
        }
    }
}
