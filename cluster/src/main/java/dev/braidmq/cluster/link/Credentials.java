package dev.braidmq.cluster.link;

import dev.braidmq.store.format.FormatRange;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * What a node shows to the others, and asks of them.
 *
 * @param clusterId gives 0 while the node has joined no cluster
 * @param formats those that its release supports
 * @param formatLevel gives that of its data, or 0 while it has none
 * @param tls is null if the node has no certificate
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Credentials(
        String name,
        byte[] secret,
        LongSupplier clusterId,
        FormatRange formats,
        IntSupplier formatLevel,
        @Nullable LinkTls tls) {

    /** Proves knowledge of the secret, for one side of one connection and for what that side says. */
    byte[] sign(char side, byte[] connection, byte[] message) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret, "HmacSHA256"));
            mac.update((byte) side);
            mac.update(MessageDigest.getInstance("SHA-256").digest(connection));
            return mac.doFinal(message);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has HmacSHA256", e);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
