package dev.braidmq.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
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

/** Finds certificates and keys in PEM files, whatever text or other blocks surround them. The JDK parses them. */
final class PemFiles {
    private static final int MAX_FILE_BYTES = 4 << 20;

    private PemFiles() {}

    static X509Certificate[] certificates(Path file) throws IOException {
        List<X509Certificate> chain = new ArrayList<>();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            for (byte[] block : blocks(read(file), "CERTIFICATE")) {
                chain.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(block)));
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
    static PrivateKey keyFor(X509Certificate certificate, Path file) throws IOException {
        String mismatch = file + " does not hold the certificate's key; give the key that it was issued for";
        try {
            List<byte[]> blocks = blocks(read(file), "PRIVATE KEY");
            if (blocks.isEmpty()) {
                throw new IOException(file + " holds no unencrypted PKCS#8 key (BEGIN PRIVATE KEY); convert it with"
                        + " openssl pkcs8 -topk8 -nocrypt");
            }
            PrivateKey key = KeyFactory.getInstance(certificate.getPublicKey().getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(blocks.get(0)));
            if (!belongTogether(certificate, key)) {
                throw new IOException(mismatch);
            }
            return key;
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException(mismatch, e);
        }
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

    private static String read(Path file) throws IOException {
        try (var in = Files.newInputStream(file)) {
            return new String(in.readNBytes(MAX_FILE_BYTES), ISO_8859_1);
        } catch (NoSuchFileException e) {
            throw new IOException(file + " does not exist; check the path", e);
        } catch (IOException e) {
            throw new IOException(file + " cannot be read; give a file that the broker's user may read", e);
        }
    }

    private static List<byte[]> blocks(String text, String label) {
        Matcher block = Pattern.compile("-----BEGIN " + label + "-----([^-]*)-----END " + label + "-----")
                .matcher(text);
        List<byte[]> blocks = new ArrayList<>();
        while (block.find()) {
            blocks.add(Base64.getMimeDecoder().decode(block.group(1)));
        }
        return blocks;
    }
}
