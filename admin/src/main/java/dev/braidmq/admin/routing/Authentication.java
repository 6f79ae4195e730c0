package dev.braidmq.admin.routing;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.braidmq.engine.access.Logins;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.net.Network;
import dev.braidmq.net.http.HttpCall;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds out who is asking. Each way of logging in is tried in turn, and the first that applies decides. */
public final class Authentication {
    /** One way of logging in. */
    public interface Scheme {
        /** Returns null if the call does not use this scheme, and otherwise who it is from, or nobody if it fails. */
        @Nullable
        CompletableFuture<Optional<Principal>> logIn(HttpCall call);
    }

    private final Logins logins;
    private final List<Scheme> schemes;

    /** Tries a scheme, and then Basic credentials. */
    public Authentication(Logins logins, Scheme first) {
        this.logins = logins;
        this.schemes = List.of(
                first,
                call -> call.credentials()
                        .map(credentials -> logins.logIn(credentials, call.isFromLoopback(), originOf(call)))
                        .orElse(null));
    }

    public static Origin originOf(HttpCall call) {
        return new Origin("http", Network.show(call.remote()));
    }

    /** Returns who is asking, and fails unless they have the access level. */
    public CompletableFuture<Principal> admit(HttpCall call, AccessLevel accessLevel) {
        for (Scheme scheme : schemes) {
            CompletableFuture<Optional<Principal>> login = scheme.logIn(call);
            if (login != null) {
                return login.thenApply(
                        principal -> cleared(principal.orElseThrow(Authentication::failed), accessLevel));
            }
        }
        // A browser on the broker's host would lend loopback's trust to any page.
        boolean fromLoopback = call.isFromLoopback() && !call.headers().contains("origin");
        return completedFuture(logins.anonymous(fromLoopback)
                .filter(anonymous -> accessLevel == AccessLevel.SCRAPER)
                .orElseThrow(Authentication::failed));
    }

    /** A browser adds the credentials that it remembers to whatever another site makes it send. */
    static void refuseOtherSites(HttpCall call) {
        String origin = call.headers().get("origin");
        String site = call.headers().get("sec-fetch-site");
        boolean isOwn = site != null
                ? site.equals("same-origin") || site.equals("none")
                : origin == null || origin.endsWith("://" + call.headers().get("host"));
        if (!isOwn) {
            throw new Failure(403, "a page from another site may not change anything");
        }
    }

    private Principal cleared(Principal principal, AccessLevel accessLevel) {
        accessLevel.require(logins, principal);
        return principal;
    }

    private static Failure failed() {
        return new Failure(401, "Login failed");
    }
}
