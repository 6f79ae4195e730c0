package dev.braidmq.engine.access;

import org.jspecify.annotations.Nullable;

/**
 * What the operator's settings say about who may come in.
 *
 * @param listensOnLoopback whether a client on this host can connect from loopback, as guest must
 * @param defaultUser who is made an administrator when there is none that can log in
 * @param tokens is null unless clients may log in with OAuth 2 tokens
 */
public record AccessOptions(
        AnonymousAccess anonymous,
        boolean listensOnLoopback,
        @Nullable DefaultUser defaultUser,
        Token.@Nullable Verifier tokens) {

    /** Makes options by which no token is taken. */
    public AccessOptions(AnonymousAccess anonymous, boolean listensOnLoopback, @Nullable DefaultUser defaultUser) {
        this(anonymous, listensOnLoopback, defaultUser, null);
    }

    public record DefaultUser(String name, String password) {
        @Override
        public String toString() {
            return name;
        }
    }
}
