package dev.braidmq.engine.access;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.audit.AuditEvent;
import dev.braidmq.engine.audit.AuditTrail;
import dev.braidmq.engine.audit.Origin;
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

    private static final String GUEST_BARRED = "guest is not served from there or with that password";

    private final Recorder recorder;
    private final MemoryBudget budget;
    private final UserTable users;
    private final AccessRules rules;
    private final AuditTrail audit;
    private final Environment environment;
    private final PasswordChecks checks;
    private final TokenLogins tokens;

    /** From a stored hash to a quick one of its password. */
    private final Map<PasswordHash, PasswordHash> verified = new HashMap<>();

    private long verifiedVersion;

    public Logins(
            Recorder recorder,
            MemoryBudget budget,
            UserTable users,
            AccessRules rules,
            AuditTrail audit,
            Environment environment) {
        this.recorder = recorder;
        this.budget = budget;
        this.users = users;
        this.rules = rules;
        this.audit = audit;
        this.environment = environment;
        this.checks = new PasswordChecks(environment);
        this.tokens = new TokenLogins(rules.tokens(), environment);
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
        Token token = principal.token();
        return token == null ? rules.serves(principal, fromLoopback) : !tokens.hasExpired(token);
    }

    /** Whether any client at all could come in, with credentials or without. */
    public boolean letAnybodyIn() {
        return tokens.areOn() || rules.letsAnybodyIn();
    }

    /**
     * Says why a login is refused even if its password is right, if it is. The answer tells nothing of the password.
     */
    public Optional<String> whyBarred(String name, String password, boolean fromLoopback) {
        if (tokens.take(password) || rules.serves(name, password, fromLoopback)) {
            return Optional.empty();
        }
        return Optional.of(
                fromLoopback
                        ? "guest's default password is refused once the broker is secured or listens beyond loopback"
                        : "guest may log in only on the broker's own host, at localhost or 127.0.0.1");
    }

    /**
     * Checks a password, or a token in its place. The future completes on the engine thread, at once if it can, and is empty for a refusal.
     * Cancel it when the client has gone, to spare the work.
     */
    public CompletableFuture<Optional<Principal>> logIn(
            String name, String password, boolean fromLoopback, Origin origin) {
        if (tokens.take(password)) {
            return logInByToken(password, origin);
        }
        CompletableFuture<Optional<Principal>> login = check(name, password, fromLoopback);
        // A password that has passed before passes at once, so whoever guesses need not wait to be refused.
        boolean isGuess = !login.isDone() && (storedHash(name) == null || verified.containsKey(storedHash(name)));
        CompletableFuture<?> unused = login.whenComplete((outcome, failure) -> {
            if (failure == null ? outcome.isEmpty() : isGuess) {
                failed(name, origin, rules.serves(name, password, fromLoopback) ? "wrong password" : GUEST_BARRED);
            }
        });
        return login;
    }

    /** Checks what must be a token, as {@link #logIn} does. Tokens must be on. */
    public CompletableFuture<Optional<Principal>> logInByToken(String jwt, Origin origin) {
        return tokens.logIn(jwt, reason -> failed(origin, reason));
    }

    /** Lets in the user whom a trusted certificate names. They need no password. */
    public Optional<Principal> logInByCertificate(String name, boolean fromLoopback, Origin origin) {
        Principal principal = Principal.certified(name);
        if (users.find(name) != null && rules.serves(principal, fromLoopback)) {
            return Optional.of(principal);
        }
        failed(origin, "the certificate names '" + name + "', who is no user that may log in from there");
        return Optional.empty();
    }

    /** Puts a failed login in the audit trail. A name that is no user's is left out, as it may be a password. */
    public void failed(String name, Origin origin, String reason) {
        AuditEvent event = Action.LOGIN_FAIL.event();
        audit.actor("", origin)
                .did(
                        users.find(name) == null
                                ? event.with("reason", "unknown user")
                                : event.with("user", name).with("reason", reason));
    }

    /** Does the same for one that names no user. The reason must hold nothing of the credentials. */
    public void failed(Origin origin, String reason) {
        audit.actor("", origin).did(Action.LOGIN_FAIL.event().with("reason", reason));
    }

    private CompletableFuture<Optional<Principal>> check(String name, String password, boolean fromLoopback) {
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

    /** Checks credentials that are written as {@code user:password}, or are a token. */
    public CompletableFuture<Optional<Principal>> logIn(String credentials, boolean fromLoopback, Origin origin) {
        if (tokens.take(credentials)) {
            return logInByToken(credentials, origin);
        }
        int colon = credentials.indexOf(':');
        if (colon < 0) {
            failed(origin, "the credentials are not user:password");
            return CompletableFuture.completedFuture(Optional.empty());
        }
        return logIn(credentials.substring(0, colon), credentials.substring(colon + 1), fromLoopback, origin);
    }

    /**
     * Checks a request that was signed with HMAC-SHA1 under the user's secret. Guest, while its password is "guest" and
     * it has no secret, signs with that.
     */
    public Optional<Principal> verify(
            String name, byte[] signature, List<ByteBuffer> content, boolean fromLoopback, Origin origin) {
        String secret = users.secret(name);
        if (secret == null && name.equals(User.GUEST) && !rules.isSecured()) {
            secret = User.GUEST;
        }
        // An unknown user takes as long as a wrong signature.
        boolean matches = MessageDigest.isEqual(sign(secret == null ? "none" : secret, content), signature);
        if (matches && secret != null && rules.serves(name, secret, fromLoopback)) {
            return Optional.of(Principal.user(name, secret));
        }
        failed(
                name,
                origin,
                secret == null ? "the user has no secret_key" : matches ? GUEST_BARRED : "wrong signature");
        return Optional.empty();
    }

    /** Sets the secret that a user signs requests with, or with an empty one takes it away. Nothing reveals it. */
    public void setSecret(String name, String secret, Actor by) {
        if (users.find(name) == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no user '" + name + "'");
        }
        budget.requireReserve(users.priceOfSecret(name, secret), "this secret");
        String former = users.secret(name);
        recorder.record(new UserChanges.SecretSet(users, name, secret));
        if (!secret.equals(former == null ? "" : former)) {
            by.did(Action.USER_CHANGE.named(name).with("secret_key", secret.isEmpty() ? "none" : "set"));
        }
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

    /** Returns the tags that someone has now. */
    public List<String> tagsOf(Principal principal) {
        return Rights.tagsOf(users, principal);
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
