package dev.braidmq.engine.access;

import dev.braidmq.engine.value.Text;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.random.RandomGenerator;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * A stored password, in base64 as RabbitMQ exports its own.
 *
 * <pre>
 * PBKDF2           u32 iterations, 16 bytes of salt, 64 bytes derived with HMAC-SHA-512
 * RabbitMQ's three 4 bytes of salt, then the digest of the salt and the password in UTF-8
 * </pre>
 */
public record PasswordHash(Algorithm algorithm, String base64) {
    private static final int ITERATIONS = 210_000;
    private static final int MAX_ITERATIONS = 5_000_000;
    private static final int PBKDF2_SALT_BYTES = 16;

    public enum Algorithm {
        PBKDF2("braid_password_hashing_pbkdf2_sha512", "PBKDF2WithHmacSHA512", Integer.BYTES + PBKDF2_SALT_BYTES, 64),
        SHA256("rabbit_password_hashing_sha256", "SHA-256", 4, 32),
        SHA512("rabbit_password_hashing_sha512", "SHA-512", 4, 64),
        MD5("rabbit_password_hashing_md5", "MD5", 4, 16);

        private final String label;
        private final String jdkName;
        private final int prefixBytes;
        private final int digestBytes;

        Algorithm(String label, String jdkName, int prefixBytes, int digestBytes) {
            this.label = label;
            this.jdkName = jdkName;
            this.prefixBytes = prefixBytes;
            this.digestBytes = digestBytes;
        }

        /** Returns the name that definitions and the log use. */
        public String label() {
            return label;
        }

        /** Throws IllegalArgumentException for a name that no algorithm has. */
        public static Algorithm labelled(String label) {
            return Arrays.stream(values())
                    .filter(algorithm -> algorithm.label.equals(label))
                    .findAny()
                    .orElseThrow(() -> new IllegalArgumentException("unknown hashing algorithm '" + label + "'"));
        }
    }

    public PasswordHash {
        byte[] bytes = decode(base64);
        if (bytes.length != algorithm.prefixBytes + algorithm.digestBytes) {
            throw new IllegalArgumentException("the password hash has the wrong length for " + algorithm.label);
        }
        int iterations = ByteBuffer.wrap(bytes).getInt();
        if (algorithm == Algorithm.PBKDF2 && (iterations < 1 || iterations > MAX_ITERATIONS)) {
            throw new IllegalArgumentException("the password hash must have 1 to " + MAX_ITERATIONS + " iterations");
        }
    }

    /** Takes another broker's hash. Old exports name no algorithm, which the hash's length then tells. */
    public static PasswordHash imported(@Nullable String algorithmLabel, String base64) {
        if (algorithmLabel != null) {
            return new PasswordHash(Algorithm.labelled(algorithmLabel), base64);
        }
        int length = decode(base64).length;
        Algorithm algorithm = Arrays.stream(Algorithm.values())
                .filter(candidate -> candidate.prefixBytes + candidate.digestBytes == length)
                .findAny()
                .orElse(Algorithm.SHA256);
        return new PasswordHash(algorithm, base64);
    }

    /** Throws IllegalArgumentException for a text that cannot be any algorithm's hash. */
    public static void requireBase64(String text) {
        decode(text);
    }

    /** Hashes a new password. It is slow on purpose, so never call it on the engine thread. */
    public static PasswordHash of(String password, RandomGenerator random) {
        return create(Algorithm.PBKDF2, password, random);
    }

    /** Hashes quickly, for a password that is no secret or a hash that is never stored. */
    public static PasswordHash quick(String password, RandomGenerator random) {
        return create(Algorithm.SHA256, password, random);
    }

    /** Whether {@link #matches} is too slow for the engine thread. */
    public boolean isSlow() {
        return algorithm == Algorithm.PBKDF2;
    }

    public boolean matches(String password) {
        byte[] stored = decode(base64);
        return MessageDigest.isEqual(stored, hash(algorithm, Arrays.copyOf(stored, algorithm.prefixBytes), password));
    }

    @Override
    public String toString() {
        return algorithm.label;
    }

    private static PasswordHash create(Algorithm algorithm, String password, RandomGenerator random) {
        byte[] prefix = new byte[algorithm.prefixBytes];
        random.nextBytes(prefix);
        if (algorithm == Algorithm.PBKDF2) {
            ByteBuffer.wrap(prefix).putInt(ITERATIONS);
        }
        return new PasswordHash(algorithm, Base64.getEncoder().encodeToString(hash(algorithm, prefix, password)));
    }

    private static byte[] hash(Algorithm algorithm, byte[] prefix, String password) {
        ByteBuffer result =
                ByteBuffer.allocate(prefix.length + algorithm.digestBytes).put(prefix);
        try {
            if (algorithm == Algorithm.PBKDF2) {
                byte[] salt = Arrays.copyOfRange(prefix, Integer.BYTES, prefix.length);
                PBEKeySpec spec =
                        new PBEKeySpec(password.toCharArray(), salt, result.getInt(0), 8 * algorithm.digestBytes);
                result.put(SecretKeyFactory.getInstance(algorithm.jdkName)
                        .generateSecret(spec)
                        .getEncoded());
            } else {
                MessageDigest digest = MessageDigest.getInstance(algorithm.jdkName);
                digest.update(prefix);
                result.put(digest.digest(Text.encode(password)));
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM lacks " + algorithm.jdkName, e);
        }
        return result.array();
    }

    /** The decoder's own message would quote a part of the hash. */
    @SuppressWarnings("UnusedException")
    private static byte[] decode(String base64) {
        try {
            return Base64.getDecoder().decode(base64);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("the password hash is not base64");
        }
    }
}
