package dev.braidmq.engine.access;

/** Where a client is served that proves nothing: one without credentials, or guest with the default password. */
public enum AnonymousAccess {
    NOWHERE,
    /** From loopback, for as long as there is a guest with the default password. */
    LOOPBACK_UNTIL_SECURED,
    LOOPBACK,
    ANYWHERE;

    /** Whether such a client is served whichever users there are. */
    public boolean alwaysServes(boolean fromLoopback) {
        return this == ANYWHERE || (this == LOOPBACK && fromLoopback);
    }
}
