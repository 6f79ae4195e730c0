package dev.braidmq.engine.access;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.audit.AuditTrail;
import dev.braidmq.engine.audit.Origin;
import org.jspecify.annotations.Nullable;

/** Someone who has logged in, or who was let in without credentials. Only {@link Logins} makes one. */
public final class Principal {
    static final Principal ANONYMOUS = new Principal("anonymous", true, true);

    /** The application that embeds the broker. It has an anonymous client's rights, and needs no credentials. */
    static final Principal APPLICATION = new Principal("anonymous", true, false);

    /** The broker itself, which has every right in every vhost. */
    static final Principal BROKER = new Principal("broker", true, false);

    private final String name;
    private final boolean anonymous;
    private final boolean provedNothing;

    private @Nullable Token token;
    private long renewalCount;

    private Principal(String name, boolean anonymous, boolean provedNothing) {
        this.name = name;
        this.anonymous = anonymous;
        this.provedNothing = provedNothing;
    }

    static Principal user(String name, String secret) {
        return new Principal(name, false, User.isDefaultLogin(name, secret));
    }

    /** Returns a user who has shown a certificate. */
    static Principal certified(String name) {
        return new Principal(name, false, false);
    }

    static Principal bearerOf(Token token) {
        Principal bearer = new Principal(token.user(), false, false);
        bearer.token = token;
        return bearer;
    }

    public String name() {
        return name;
    }

    /** Whether another is the same user. A token's bearer is not the stored user who has that name. */
    public boolean isSameUserAs(Principal other) {
        return name.equals(other.name) && (token == null) == (other.token == null);
    }

    /** Returns it as the audit trail names it. */
    public Actor actorIn(AuditTrail trail, Origin origin) {
        return token == null ? trail.actor(name, origin) : trail.bearer(name, origin);
    }

    /** Returns the token that all its rights come from, if it logged in with one. */
    public @Nullable Token token() {
        return token;
    }

    long renewalCount() {
        return renewalCount;
    }

    void renew(Token next) {
        token = next;
        renewalCount++;
    }

    boolean isAnonymous() {
        return anonymous;
    }

    /** Whether it came without credentials, or with guest's default ones. */
    boolean provedNothing() {
        return provedNothing;
    }
}
