package dev.braidmq.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.kerby.asn1.Asn1;
import org.apache.kerby.asn1.type.Asn1Collection;
import org.apache.kerby.asn1.type.Asn1Integer;
import org.apache.kerby.asn1.type.Asn1ObjectIdentifier;
import org.apache.kerby.asn1.type.Asn1OctetString;
import org.apache.kerby.asn1.type.Asn1Sequence;
import org.apache.kerby.asn1.type.Asn1Type;

/** Turns the other forms of a private key into plain PKCS#8, the one that the JDK reads. */
final class KeyEncodings {
    private static final String PBES2 = "1.2.840.113549.1.5.13";
    private static final String PBKDF2 = "1.2.840.113549.1.5.12";
    private static final Map<String, String> HMACS = Map.of(
            "1.2.840.113549.2.7", "HmacSHA1",
            "1.2.840.113549.2.8", "HmacSHA224",
            "1.2.840.113549.2.9", "HmacSHA256",
            "1.2.840.113549.2.10", "HmacSHA384",
            "1.2.840.113549.2.11", "HmacSHA512");

    private enum KeyCipher {
        AES_128_CBC("2.16.840.1.101.3.4.1.2", "AES", 16),
        AES_192_CBC("2.16.840.1.101.3.4.1.22", "AES", 24),
        AES_256_CBC("2.16.840.1.101.3.4.1.42", "AES", 32),
        DES_EDE3_CBC("1.2.840.113549.3.7", "DESede", 24);

        private final String oid;
        private final String algorithm;
        private final int keyBytes;

        KeyCipher(String oid, String algorithm, int keyBytes) {
            this.oid = oid;
            this.algorithm = algorithm;
            this.keyBytes = keyBytes;
        }

        static KeyCipher named(String nameOrOid) throws NoSuchAlgorithmException {
            return Stream.of(values())
                    .filter(cipher ->
                            cipher.oid.equals(nameOrOid) || cipher.name().equals(nameOrOid.replace('-', '_')))
                    .findAny()
                    .orElseThrow(() -> new NoSuchAlgorithmException("its cipher is neither AES-CBC nor triple DES"));
        }

        @SuppressWarnings("InsecureCryptoUsage") // The file has chosen the cipher.
        byte[] decrypt(byte[] encrypted, byte[] key, byte[] iv) throws GeneralSecurityException {
            Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
            cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, 0, keyBytes, algorithm), new IvParameterSpec(iv));
            return cipher.doFinal(encrypted);
        }
    }

    private KeyEncodings() {}

    /** Wraps a PKCS#1 or SEC1 key. PKCS#8 adds only the algorithm, which the public key names. */
    static byte[] wrap(byte[] key, PublicKey publicKey) throws IOException {
        Asn1Sequence algorithm = new Asn1Sequence();
        items(items(Asn1.decode(publicKey.getEncoded())).get(0)).forEach(algorithm::addItem);
        Asn1Sequence wrapped = new Asn1Sequence();
        wrapped.addItem(new Asn1Integer(0));
        wrapped.addItem(algorithm);
        wrapped.addItem(new Asn1OctetString(key));
        return wrapped.encode();
    }

    /** Decrypts what RFC 8018 calls PBES2. The JDK's own lacks triple DES, which {@code openssl req} uses. */
    static byte[] decryptPkcs8(byte[] encoded, String password) throws IOException, GeneralSecurityException {
        List<Asn1Type> whole = items(Asn1.decode(encoded));
        List<Asn1Type> scheme = parametersOf(whole.get(0), PBES2);
        List<Asn1Type> derivation = parametersOf(scheme.get(0), PBKDF2);
        KeyCipher cipher = KeyCipher.named(oidOf(scheme.get(1)));
        Asn1Type last = derivation.get(derivation.size() - 1);
        String hmac = last instanceof Asn1Collection ? HMACS.get(oidOf(last)) : "HmacSHA1";
        if (hmac == null) {
            throw new NoSuchAlgorithmException("its password is hashed with neither SHA-1 nor SHA-2");
        }
        int iterations = ((Asn1Integer) derivation.get(1)).getValue().intValueExact();
        byte[] key = SecretKeyFactory.getInstance("PBKDF2With" + hmac)
                .generateSecret(new PBEKeySpec(
                        password.toCharArray(), octets(derivation.get(0)), iterations, 8 * cipher.keyBytes))
                .getEncoded();
        return cipher.decrypt(
                octets(whole.get(1)), key, octets(items(scheme.get(1)).get(1)));
    }

    /** Decrypts OpenSSL's older form, whose {@code DEK-Info} header has the cipher and the IV. */
    static byte[] decryptTraditional(byte[] encrypted, String dekInfo, String password)
            throws GeneralSecurityException {
        String[] fields = dekInfo.split(",", 2);
        KeyCipher cipher = KeyCipher.named(fields[0]);
        byte[] iv = HexFormat.of().parseHex(fields[1]);
        MessageDigest md5 = MessageDigest.getInstance("MD5");
        ByteArrayOutputStream key = new ByteArrayOutputStream();
        while (key.size() < cipher.keyBytes) {
            md5.update(password.getBytes(UTF_8));
            byte[] part = md5.digest(Arrays.copyOf(iv, 8));
            key.writeBytes(part);
            md5.update(part);
        }
        return cipher.decrypt(encrypted, key.toByteArray(), iv);
    }

    private static List<Asn1Type> parametersOf(Asn1Type algorithm, String expected) throws NoSuchAlgorithmException {
        if (!oidOf(algorithm).equals(expected)) {
            throw new NoSuchAlgorithmException("it is not encrypted with PBES2 and PBKDF2");
        }
        return items(items(algorithm).get(1));
    }

    private static String oidOf(Asn1Type algorithm) {
        return ((Asn1ObjectIdentifier) items(algorithm).get(0)).getValue();
    }

    private static List<Asn1Type> items(Asn1Type sequence) {
        return ((Asn1Collection) sequence).getValue();
    }

    private static byte[] octets(Asn1Type string) {
        return ((Asn1OctetString) string).getValue();
    }
}
