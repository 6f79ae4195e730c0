package dev.braidmq.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds certificates and keys in PEM files, whatever text or other blocks surround them. */
public final class PemFiles {
    private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----");
    private static final Pattern HEADER = Pattern.compile("(?m)^[ \\t]*([\\w-]+):(.*)$");

    private record Block(String label, String text) {
        @Nullable
        String header(String name) {
            return HEADER.matcher(text)
                    .results()
                    .filter(header -> header.group(1).equals(name))
                    .map(header -> header.group(2).strip())
                    .findAny()
                    .orElse(null);
        }

        byte[] bytes() {
            return Base64.getMimeDecoder().decode(HEADER.matcher(text).replaceAll(""));
        }
    }

    private PemFiles() {}

    public static X509Certificate[] certificates(Path file) throws IOException {
        List<X509Certificate> chain = new ArrayList<>();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            for (Block block : blocks(file)) {
                if (block.label.equals("CERTIFICATE")) {
                    chain.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(block.bytes())));
                }
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException(file + " holds a malformed certificate; export it again as PEM", e);
        }
        if (chain.isEmpty()) {
            throw new IOException(file + " holds no certificate; give a PEM file with a BEGIN CERTIFICATE block");
        }
        return chain.toArray(X509Certificate[]::new);
    }

    /** Reads a private key, and makes sure that it is the certificate's. */
    static PrivateKey keyFor(X509Certificate certificate, Path file, @Nullable String password) throws IOException {
        Block block = blocks(file).stream()
                .filter(each -> each.label.matches("(RSA |EC |ENCRYPTED )?PRIVATE KEY"))
                .findFirst()
                .orElseThrow(
                        () -> new IOException(file + " holds no key; give a PEM file with a BEGIN PRIVATE KEY block"));
        boolean isEncrypted = block.label.startsWith("ENCRYPTED") || block.header("DEK-Info") != null;
        if (isEncrypted != (password != null)) {
            throw new IOException(file
                    + (isEncrypted
                            ? " holds an encrypted key; set BRAID_TLS_KEY_PASSWORD (--tls-key-password)"
                            : " holds a key that is not encrypted; leave out --tls-key-password"));
        }
        String mismatch = file + " does not hold the certificate's key"
                + (isEncrypted ? ", or --tls-key-password is wrong" : "") + "; give the key that it was issued for";
        try {
            PrivateKey key = KeyFactory.getInstance(certificate.getPublicKey().getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(toPkcs8(block, certificate, password)));
            if (belongTogether(certificate, key)) {
                return key;
            }
        } catch (NoSuchAlgorithmException e) {
            throw new IOException(
                    file + " cannot be read, since " + e.getMessage() + "; convert it with openssl pkcs8 -topk8", e);
        } catch (GeneralSecurityException | IOException | RuntimeException e) {
            throw new IOException(mismatch, e);
        }
        throw new IOException(mismatch);
    }

    private static byte[] toPkcs8(Block block, X509Certificate certificate, @Nullable String password)
            throws GeneralSecurityException, IOException {
        byte[] bytes = block.bytes();
        if (password != null) {
            String cipher = block.header("DEK-Info");
            bytes = cipher == null
                    ? KeyEncodings.decryptPkcs8(bytes, password)
                    : KeyEncodings.decryptTraditional(bytes, cipher, password);
        }
        return block.label.matches("(RSA|EC) .*") ? KeyEncodings.wrap(bytes, certificate.getPublicKey()) : bytes;
    }

    private static boolean belongTogether(X509Certificate certificate, PrivateKey key) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(certificate.getPublicKey());
        return signature.verify(signed);
    }

    private static List<Block> blocks(Path file) throws IOException {
        String text = new String(WatchedFiles.read(file), ISO_8859_1);
        List<Block> blocks = new ArrayList<>();
        for (Matcher begin = BEGIN.matcher(text); begin.find(); ) {
            int end = text.indexOf("-----", begin.end());
            if (!text.startsWith("-----END " + begin.group(1) + "-----", end)) {
                throw new IOException(file + " has a " + begin.group(1) + " block without an end; write it whole");
            }
            blocks.add(new Block(begin.group(1), text.substring(begin.end(), end)));
        }
        return blocks;
    }
}
