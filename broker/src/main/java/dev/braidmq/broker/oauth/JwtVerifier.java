package dev.braidmq.broker.oauth;

import static dev.braidmq.broker.oauth.ClaimRules.refusal;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.crypto.ECDSAVerifier;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jose.crypto.RSASSAVerifier;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.KeyType;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jwt.SignedJWT;
import dev.braidmq.engine.access.Token;
import java.text.ParseException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Checks signed JSON Web Tokens, on a thread of its own. Only the issuer's keys count, whatever a token's header offers. */
final class JwtVerifier implements Token.Verifier {
    private static final int MAX_TOKEN_BYTES = 64 << 10;

    // For the tokens that wait for the thread, and apart from those, for the issuer.
    private static final int WAITING_BYTES = 8 << 20;
    private static final int LEAST_TOKEN_BYTES = 1024;

    private final IssuerKeys keys;
    private final ClaimRules rules;
    private final Executor thread;
    private final Semaphore roomToCheck = new Semaphore(WAITING_BYTES);
    private final Semaphore roomToAwaitKeys = new Semaphore(WAITING_BYTES);

    JwtVerifier(IssuerKeys keys, ClaimRules rules, Executor thread) {
        this.keys = keys;
        this.rules = rules;
        this.thread = thread;
    }

    @Override
    public CompletableFuture<Token> verify(String jwt) {
        if (jwt.length() > MAX_TOKEN_BYTES) {
            return CompletableFuture.failedFuture(refusal("the token has more than " + MAX_TOKEN_BYTES + " bytes"));
        }
        List<JWK> seen = keys.current();
        return within(roomToCheck, jwt, () -> CompletableFuture.supplyAsync(() -> check(jwt), thread))
                .thenCompose(token -> token.map(CompletableFuture::completedFuture)
                        .orElseGet(() -> within(roomToAwaitKeys, jwt, () -> checkWithNewKeys(jwt, seen))));
    }

    private CompletableFuture<Token> checkWithNewKeys(String jwt, List<JWK> seen) {
        return keys.missed(seen)
                .thenApplyAsync(
                        renewed -> check(jwt)
                                .orElseThrow(() -> refusal("no key in --oauth2-jwks has the token's kid and alg")),
                        thread);
    }

    /** Returns nothing if the token's key is not known. */
    @SuppressWarnings("UnusedException") // The library's messages may quote the token.
    private Optional<Token> check(String text) {
        try {
            SignedJWT jwt = SignedJWT.parse(text);
            JWSAlgorithm algorithm = jwt.getHeader().getAlgorithm();
            KeyType type = KeyType.forAlgorithm(algorithm);
            if (type == null || type.equals(KeyType.OKP)) {
                throw refusal("the token's alg is none of RS, PS, ES and HS");
            }
            JWKMatcher matcher = new JWKMatcher.Builder()
                    .keyType(type)
                    .keyID(jwt.getHeader().getKeyID())
                    .algorithms(algorithm, null)
                    .build();
            List<JWK> candidates =
                    keys.current().stream().filter(matcher::matches).toList();
            if (candidates.isEmpty()) {
                return Optional.empty();
            } else if (candidates.stream().noneMatch(key -> hasSigned(key, jwt))) {
                throw refusal("the token's signature is wrong");
            }
            return Optional.of(rules.read(jwt.getJWTClaimsSet()));
        } catch (ParseException e) {
            throw refusal("the token is not a signed JWT");
        }
    }

    private static boolean hasSigned(JWK key, SignedJWT jwt) {
        try {
            if (key instanceof RSAKey rsa) {
                return jwt.verify(new RSASSAVerifier(rsa));
            }
            return jwt.verify(
                    key instanceof ECKey curve ? new ECDSAVerifier(curve) : new MACVerifier(key.toOctetSequenceKey()));
        } catch (JOSEException doesNotFit) {
            return false;
        }
    }

    private static <T> CompletableFuture<T> within(Semaphore room, String jwt, Supplier<CompletableFuture<T>> work) {
        int sizeBytes = Math.max(jwt.length(), LEAST_TOKEN_BYTES);
        return room.tryAcquire(sizeBytes)
                ? work.get().whenComplete((result, failure) -> room.release(sizeBytes))
                : CompletableFuture.failedFuture(refusal("too many tokens are waiting to be checked"));
    }
}
