package dev.braidmq.broker.oauth;

import com.nimbusds.jose.jwk.JWK;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The keys that tokens are signed with. Any thread may call it. */
interface IssuerKeys {
    List<JWK> current();

    /** A token names a key that is not among those seen. The future completes once they are as new as they may be. */
    default CompletableFuture<Void> missed(List<JWK> seen) {
        return CompletableFuture.allOf();
    }
}
