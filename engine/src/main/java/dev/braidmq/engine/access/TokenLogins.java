package dev.braidmq.engine.access;

import dev.braidmq.engine.runtime.Environment;
import dev.braidmq.engine.value.Refusal;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lets in the bearers of OAuth 2 tokens. They need no user here, and gain nothing from one that has their name. */
final class TokenLogins {
    /** A JSON object in base64url, and two more parts. */
    private static final Pattern JWT = Pattern.compile("e[wy][\\w-]{8,}+\\.[\\w-]++\\.[\\w-]*+");

    /** The issuer's clock may be ahead, and a token is used as soon as it is issued. */
    private static final long LEEWAY_MILLIS = 60_000;

    private final Token.@Nullable Verifier verifier;
    private final Environment environment;

    TokenLogins(Token.@Nullable Verifier verifier, Environment environment) {
        this.verifier = verifier;
        this.environment = environment;
    }

    boolean areOn() {
        return verifier != null;
    }

    /** Whether a secret is to be checked as a token. */
    boolean take(String secret) {
        return areOn() && JWT.matcher(secret).matches();
    }

    boolean hasExpired(Token token) {
        return token.expiryMillis() <= environment.clock().millis();
    }

    /** The future completes on the engine thread. It is empty for a refusal, whose reason goes to a listener. */
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome is passed on.
    CompletableFuture<Optional<Principal>> logIn(String jwt, Consumer<String> refused) {
        CompletableFuture<Optional<Principal>> outcome = new CompletableFuture<>();
        Objects.requireNonNull(verifier)
                .verify(jwt)
                .whenComplete((token, failure) -> environment.loop().execute(() -> {
                    String objection = failure == null ? objectionTo(token) : reasonOf(failure);
                    if (objection != null) {
                        refused.accept(objection);
                    }
                    outcome.complete(objection == null ? Optional.of(Principal.bearerOf(token)) : Optional.empty());
                }));
        return outcome;
    }

    private @Nullable String objectionTo(Token token) {
        if (hasExpired(token)) {
            return "the token has expired";
        }
        return token.notBeforeMillis() > environment.clock().millis() + LEEWAY_MILLIS
                ? "the token is not valid yet"
                : null;
    }

    private static String reasonOf(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        return cause instanceof Refusal refusal ? refusal.text() : "the token is malformed";
    }
}
