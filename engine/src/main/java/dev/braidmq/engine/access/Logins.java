package dev.braidmq.engine.access;

import dev.braidmq.engine.runtime.Environment;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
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

    private final Recorder recorder;
    private final MemoryBudget budget;
    private final UserTable users;
    private final AccessRules rules;
    private final Environment environment;
    private final PasswordChecks checks;

    /** From a stored hash to a quick one of its password. */
    private final Map<PasswordHash, PasswordHash> verified = new HashMap<>();

    private long verifiedVersion;

    public Logins(Recorder recorder, MemoryBudget budget, UserTable users, AccessRules rules, Environment environment) {
        this.recorder = recorder;
        this.budget = budget;
        this.users = users;
        this.rules = rules;
        this.environment = environment;
        this.checks = new PasswordChecks(environment);
    }

    /** Lets in a client that has no credentials, if it may. It gets the default vhost, and no administration. */
    public Optional<Principal> anonymous(boolean fromLoopback) {
        return rules.servesAnonymous(fromLoopback) ? Optional.of(Principal.ANONYMOUS) : Optional.empty();
    }

    /** Lets in the application that embeds the broker, with the rights of a client that has no credentials. */
    public Principal application() {
        return Principal.APPLICATION;
    }

    /** Whether someone who logged in earlier would be served from somewhere now. */
    public boolean serves(Principal principal, boolean fromLoopback) {
        return rules.serves(principal, fromLoopback);
    }

    /** Whether any client at all could come in, with credentials or without. */
    public boolean letAnybodyIn() {
        return rules.letsAnybodyIn();
    }

    /**
     * Says why a login is refused even if its password is right, if it is. The answer tells nothing of the password.
     */
    public Optional<String> whyBarred(String name, String password, boolean fromLoopback) {
        if (rules.serves(name, password, fromLoopback)) {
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
        if (!rules.serves(name, password, fromLoopback)) {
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
                    verified.put(known, PasswordHash.quick(password, environment.random()));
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
        String secret = users.secret(name);
        if (secret == null && name.equals(User.GUEST) && !rules.isSecured()) {
            secret = User.GUEST;
        }
        // An unknown user takes as long as a wrong signature.
        boolean matches = MessageDigest.isEqual(sign(secret == null ? "none" : secret, content), signature);
        return matches && secret != null && rules.serves(name, secret, fromLoopback)
                ? Optional.of(Principal.user(name, secret))
                : Optional.empty();
    }

    /** Sets the secret that a user signs requests with, or with an empty one takes it away. Nothing reveals it. */
    public void setSecret(String name, String secret) {
        if (users.find(name) == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no user '" + name + "'");
        }
        budget.requireReserve(users.priceOfSecret(name, secret), "this secret");
        recorder.record(new UserChanges.SecretSet(users, name, secret));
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
                        () -> PasswordHash.of(password, environment.random()), environment.passwords())
                .thenApplyAsync(
                        hash -> {
                            rules.hashed(name, password, hash);
                            return hash;
                        },
                        environment.loop());
    }

    /** Whether a user has a tag now. */
    public boolean hasTag(Principal principal, String tag) {
        return Rights.hasTag(users, principal, tag);
    }

    /** The user may have changed while the hash was being checked. */
    private Optional<Principal> outcome(String name, String password, PasswordHash checked, boolean matches) {
        return matches && checked.equals(storedHash(name))
                ? Optional.of(Principal.user(name, password))
                : Optional.empty();
    }

    private @Nullable PasswordHash storedHash(String name) {
        User user = users.find(name);
        return user == null ? null : user.password();
    }

    private boolean wasVerified(PasswordHash stored, String password) {
        PasswordHash quick = verified.get(stored);
        return quick != null && quick.matches(password);
    }

    private void forgetReplacedHashes() {
        if (verifiedVersion != users.version()) {
            verifiedVersion = users.version();
            verified.keySet().retainAll(users.all().stream().map(User::password).collect(Collectors.toSet()));
        }
    }
}
