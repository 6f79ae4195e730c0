package dev.braidmq.engine;

import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.User;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may come in, for every protocol.
 *
 * <p>A slow hash is checked on another thread, once: the password that passed is then remembered as a quick salted
 * hash, in memory only, for as long as the user's stored hash stays the same.
 */
public final class Logins {
    private static final int MAX_WAITING = 4096;

    private final Core core;

    /** From a stored hash to a quick one of its password. The password thread writes it too. */
    private final Map<PasswordHash, PasswordHash> verified = new ConcurrentHashMap<>();

    private long verifiedVersion;
    private int waiting;

    Logins(Core core) {
        this.core = core;
    }

    /** Lets in a client that has no credentials, if it may. It gets the default vhost, and no administration. */
    public Optional<Principal> anonymous(boolean fromLoopback) {
        return isTrusted(fromLoopback) ? Optional.of(Principal.ANONYMOUS) : Optional.empty();
    }

    /**
     * Checks a password. The future completes on the engine thread, at once if it can, and is empty for a refusal.
     * Cancel it when the client has gone, to spare the work.
     */
    public CompletableFuture<Optional<Principal>> logIn(String name, String password, boolean fromLoopback) {
        if (name.equals(User.GUEST) && !isTrusted(fromLoopback)) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        forgetReplacedHashes();
        PasswordHash known = storedHash(name);
        // An unknown user costs as much as a known one, so that the time taken does not tell which there are.
        PasswordHash stored = known != null ? known : PasswordHash.decoy();
        if (!stored.isSlow() || wasVerified(stored, password) || waiting >= MAX_WAITING) {
            boolean matches = stored.isSlow() ? wasVerified(stored, password) : stored.matches(password);
            return CompletableFuture.completedFuture(outcome(name, stored, matches));
        }
        CompletableFuture<Optional<Principal>> result = new CompletableFuture<>();
        waiting++;
        core.environment.passwords().execute(() -> {
            boolean matches = !result.isCancelled() && verify(stored, password);
            core.environment.loop().execute(() -> {
                waiting--;
                result.complete(outcome(name, stored, matches));
            });
        });
        return result;
    }

    /** Checks credentials that are written as {@code user:password}. */
    public CompletableFuture<Optional<Principal>> logIn(String credentials, boolean fromLoopback) {
        int colon = credentials.indexOf(':');
        return colon < 0
                ? CompletableFuture.completedFuture(Optional.empty())
                : logIn(credentials.substring(0, colon), credentials.substring(colon + 1), fromLoopback);
    }

    /** Hashes a new password on the password thread. The future completes on the engine thread. */
    public CompletableFuture<PasswordHash> hash(String password) {
        return CompletableFuture.supplyAsync(
                        () -> PasswordHash.of(password, core.environment.random()), core.environment.passwords())
                .thenApplyAsync(hash -> hash, core.environment.loop());
    }

    /** Whether a user has a tag now. */
    public boolean hasTag(Principal principal, String tag) {
        return Session.hasTag(core, principal, tag);
    }

    private boolean isTrusted(boolean fromLoopback) {
        return fromLoopback || core.options.allowAnonymous();
    }

    /** The user may have changed while the hash was being checked. */
    private Optional<Principal> outcome(String name, PasswordHash checked, boolean matches) {
        return matches && checked.equals(storedHash(name)) ? Optional.of(Principal.user(name)) : Optional.empty();
    }

    private @Nullable PasswordHash storedHash(String name) {
        User user = core.state.users.get(name);
        return user == null ? null : user.password();
    }

    private boolean wasVerified(PasswordHash stored, String password) {
        PasswordHash quick = verified.get(stored);
        return quick != null && quick.matches(password);
    }

    private boolean verify(PasswordHash stored, String password) {
        if (!wasVerified(stored, password)) {
            if (!stored.matches(password)) {
                return false;
            }
            verified.put(stored, PasswordHash.quick(password, core.environment.random()));
        }
        return true;
    }

    private void forgetReplacedHashes() {
        if (verifiedVersion != core.accessVersion) {
            verifiedVersion = core.accessVersion;
            verified.keySet()
                    .retainAll(core.state.users.values().stream()
                            .map(User::password)
                            .collect(Collectors.toSet()));
        }
    }
}
