package dev.braidmq.engine.access;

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

    private Principal(String name, boolean anonymous, boolean provedNothing) {
        this.name = name;
        this.anonymous = anonymous;
        this.provedNothing = provedNothing;
    }

    static Principal user(String name, String secret) {
        return new Principal(name, false, User.isDefaultLogin(name, secret));
    }

    public String name() {
        return name;
    }

    boolean isAnonymous() {
        return anonymous;
    }

    /** Whether it came without credentials, or with guest's default ones. */
    boolean provedNothing() {
        return provedNothing;
    }
}
