package dev.braidmq.cli.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.braidmq.cli.terminal.CommandFailure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/**
 * Whose certificate {@code braid} accepts over TLS, in place of the JDK's authorities.
 *
 * @param file a PEM file of authorities, or the broker's own {@code tls-cert}
 * @param isBrokersOwn whether only the file's first certificate is accepted, and then at any address
 */
public record Trust(Path file, boolean isBrokersOwn) {
    /** A broker's file may hold its key too. */
    private static final Pattern CERTIFICATE = Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)-----END");

    /** Returns what makes a connection go by it. */
    Consumer<HttpsURLConnection> read() {
        return read((context, first) -> {
            SSLSocketFactory sockets = context.getSocketFactory();
            return connection -> {
                connection.setSSLSocketFactory(sockets);
                if (isBrokersOwn) {
                    connection.setHostnameVerifier((host, session) -> shows(session, first));
                }
            };
        });
    }

    /** Returns a context that trusts the authorities in a file. */
    public static SSLContext contextOf(Path authorities) {
        return new Trust(authorities, false).read((context, first) -> context);
    }

    private <T> T read(BiFunction<SSLContext, Certificate, T> use) {
        try {
            List<Certificate> trusted = certificates();
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : isBrokersOwn ? trusted.subList(0, 1) : trusted) {
                store.setCertificateEntry(Integer.toString(store.size()), certificate);
            }
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, managers.getTrustManagers(), null);
            return use.apply(context, trusted.get(0));
        } catch (IOException e) {
            throw new CommandFailure("cannot read " + file + "; pass --ca-file with a PEM file that you may read", e);
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new CommandFailure(file + " holds a malformed certificate; export it again as PEM", e);
        }
    }

    private List<Certificate> certificates() throws IOException, GeneralSecurityException {
        List<Certificate> found = new ArrayList<>();
        for (Matcher block = CERTIFICATE.matcher(Files.readString(file, ISO_8859_1)); block.find(); ) {
            byte[] bytes = Base64.getMimeDecoder().decode(block.group(1));
            found.add(CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(bytes)));
        }
        if (found.isEmpty()) {
            throw new CommandFailure(file + " holds no certificate; give a PEM file with a BEGIN CERTIFICATE block");
        }
        return found;
    }

    private static boolean shows(SSLSession session, Certificate expected) {
        try {
            return session.getPeerCertificates()[0].equals(expected);
        } catch (SSLPeerUnverifiedException e) {
            return false;
        }
    }
}
