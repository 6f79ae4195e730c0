package dev.braidmq.engine.access;

import dev.braidmq.engine.value.Refusal;
import java.util.concurrent.CompletableFuture;

/** What an OAuth 2 token says, once it is known to be from the issuer and for this broker. Its times are yet to be checked. */
public record Token(String user, Scopes scopes, long notBeforeMillis, long expiryMillis) {
    /** What a client is told whose token runs out, in RabbitMQ's words. */
    public static final String EXPIRED = "credential expired";

    /** Checks the signatures and claims of tokens, on threads of its own. */
    public interface Verifier {
        /** The future fails with a {@link Refusal} whose text holds nothing of the token. Any thread may complete it. */
        CompletableFuture<Token> verify(String jwt);
    }
}
