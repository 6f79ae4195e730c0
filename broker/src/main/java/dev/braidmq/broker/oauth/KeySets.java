package dev.braidmq.broker.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.KeyUse;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.jwk.RSAKey;
import java.io.IOException;
import java.text.ParseException;
import java.util.List;

/** Reads JSON Web Key Sets. */
final class KeySets {
    private KeySets() {}

    /**
     * Returns the keys that can check a signature. There may be none, as when the issuer has withdrawn its only one.
     *
     * @param takesSecrets whether a shared secret counts, which it must not where anyone can read it
     */
    static List<JWK> parse(byte[] json, Object source, boolean takesSecrets) throws IOException {
        List<JWK> keys;
        try {
            keys = JWKSet.parse(new String(json, UTF_8)).getKeys();
        } catch (ParseException | RuntimeException e) {
            throw new IOException(
                    source + " is not a JSON Web Key Set in UTF-8; give what the issuer's jwks_uri serves", e);
        }
        return keys.stream()
                .filter(key -> key.getKeyUse() == null || key.getKeyUse().equals(KeyUse.SIGNATURE))
                .filter(key -> key instanceof RSAKey
                        || key instanceof ECKey
                        || (takesSecrets && key instanceof OctetSequenceKey))
                .toList();
    }

    static IOException hasNoKey(Object source) {
        return new IOException(source + " has no RSA or EC key for signatures; give the issuer one");
    }
}
