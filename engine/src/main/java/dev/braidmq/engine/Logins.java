package dev.braidmq.engine;

import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.message.Text;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may come in, for every protocol.
 *
 * <p>A slow hash is checked on another thread, once: the password that passed is then remembered as a quick salted
 * hash, in memory only, for as long as the user's stored hash stays the same.
 */
public final class Logins {

    private final Core core;
    private final PasswordChecks checks;

    /** From a stored hash to a quick one of its password. */
    private final Map<PasswordHash, PasswordHash> verified = new HashMap<>();

    private long verifiedVersion;

    Logins(Core core) {
        this.core = core;
        this.checks = new PasswordChecks(core.environment);
    }

    /** Lets in a client that has no credentials, if it may. It gets the default vhost, and no administration. */
    public Optional<Principal> anonymous(boolean fromLoopback) {
        return core.access.servesAnonymous(fromLoopback) ? Optional.of(Principal.ANONYMOUS) : Optional.empty();
    }

    /** Lets in the application that embeds the broker, with the rights of a client that has no credentials. */
    public Principal application() {
        return Principal.APPLICATION;
    }

    /** Whether someone who logged in earlier would be served from somewhere now. */
    public boolean serves(Principal principal, boolean fromLoopback) {
        return core.access.serves(principal, fromLoopback);
    }

    /** Whether any client at all could come in, with credentials or without. */
    public boolean letAnybodyIn() {
        return core.access.letsAnybodyIn();
    }

    /** Says why a login is refused even if its password is right, if it is. The answer tells nothing of the password. */
    public Optional<String> whyBarred(String name, String password, boolean fromLoopback) {
        if (core.access.serves(name, password, fromLoopback)) {
            return Optional.empty();
        }
        return Optional.of(
                fromLoopback
                        ? "guest's default password is refused once the broker is secured or listens beyond loopback"
                        : "guest may log in only on the broker's own host, at localhost or 127.0.0.1");
    }

    /**
     * Checks a password. The future completes on the engine thread, at once if it can, and is empty for a refusal.
     * Cancel it when the client has gone, to spare the work.
     */
    public CompletableFuture<Optional<Principal>> logIn(String name, String password, boolean fromLoopback) {
        if (!core.access.serves(name, password, fromLoopback)) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        forgetReplacedHashes();
        PasswordHash known = storedHash(name);
        if (known != null && !known.isSlow()) {
            return CompletableFuture.completedFuture(outcome(name, password, known, known.matches(password)));
        }
        if (known != null && wasVerified(known, password)) {
            return CompletableFuture.completedFuture(outcome(name, password, known, true));
        }
        CompletableFuture<Optional<Principal>> result = new CompletableFuture<>();
        if (known == null) {
            checks.refuseAsSlowly(() -> result.complete(Optional.empty()));
        } else {
            checks.check(known, password, result::isCancelled, matches -> {
                if (matches && !verified.containsKey(known)) {
                    verified.put(known, PasswordHash.quick(password, core.environment.random()));
                }
                result.complete(outcome(name, password, known, matches));
            });
        }
        return result;
    }

    /** Checks credentials that are written as {@code user:password}. */
    public CompletableFuture<Optional<Principal>> logIn(String credentials, boolean fromLoopback) {
        int colon = credentials.indexOf(':');
        return colon < 0
                ? CompletableFuture.completedFuture(Optional.empty())
                : logIn(credentials.substring(0, colon), credentials.substring(colon + 1), fromLoopback);
    }

    /**
     * Checks a request that was signed with HMAC-SHA1 under the user's secret. Guest, while its password is "guest" and
     * it has no secret, signs with that.
     */
    public Optional<Principal> verify(String name, byte[] signature, List<ByteBuffer> content, boolean fromLoopback) {
        String secret = core.state.secrets.get(name);
        if (secret == null && name.equals(User.GUEST) && !core.access.isSecured()) {
            secret = User.GUEST;
        }
        // An unknown user takes as long as a wrong signature.
        boolean matches = MessageDigest.isEqual(sign(secret == null ? "none" : secret, content), signature);
        return matches && secret != null && core.access.serves(name, secret, fromLoopback)
                ? Optional.of(Principal.user(name, secret))
                : Optional.empty();
    }

    /** Sets the secret that a user signs requests with, or with an empty one takes it away. Nothing reveals it. */
    public void setSecret(String name, String secret) {
        if (!core.state.users.containsKey(name)) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no user '" + name + "'");
        }
        core.record(new AccessChanges.SecretSet(name, secret));
    }

    private static byte[] sign(String secret, List<ByteBuffer> content) {
        try {
            Mac mac = Mac.getInstance("HmacSHA1");
            mac.init(new SecretKeySpec(Text.encode(secret), mac.getAlgorithm()));
            content.forEach(part -> mac.update(part.duplicate()));
            return mac.doFinal();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM lacks HmacSHA1", e);
        }
    }

    /** Hashes a user's new password on the password thread. The future completes on the engine thread. */
    public CompletableFuture<PasswordHash> hash(String name, String password) {
        return CompletableFuture.supplyAsync(
                        () -> PasswordHash.of(password, core.environment.random()), core.environment.passwords())
                .thenApplyAsync(
                        hash -> {
                            core.access.hashed(name, password, hash);
                            return hash;
                        },
                        core.environment.loop());
    }

    /** Whether a user has a tag now. */
    public boolean hasTag(Principal principal, String tag) {
        return Session.hasTag(core, principal, tag);
    }

    /** The user may have changed while the hash was being checked. */
    private Optional<Principal> outcome(String name, String password, PasswordHash checked, boolean matches) {
        return matches && checked.equals(storedHash(name))
                ? Optional.of(Principal.user(name, password))
                : Optional.empty();
    }

    private @Nullable PasswordHash storedHash(String name) {
        User user = core.state.users.get(name);
        return user == null ? null : user.password();
    }

    private boolean wasVerified(PasswordHash stored, String password) {
        PasswordHash quick = verified.get(stored);
        return quick != null && quick.matches(password);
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
