package dev.braidmq.net;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.concurrent.Executor;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.security.auth.x500.X500Principal;

/**
 * TLS with a certificate that is made on the spot and kept nowhere, for clients that insist on TLS and check nothing. It
 * hides traffic from those who only listen, and proves nothing.
 */
public final class SelfSignedTls {
    private static final int SEQUENCE = 0x30;
    private static final int INTEGER = 0x02;
    private static final int BIT_STRING = 0x03;
    private static final int UTC_TIME = 0x17;
    private static final int GENERALIZED_TIME = 0x18;

    // These parts of a certificate never vary, and are given in DER.
    private static final String VERSION_3 = "a003020102";
    private static final String ECDSA_WITH_SHA_256 = "300a06082a8648ce3d040302";
    private static final String EXTENSIONS_OF_NO_AUTHORITY = "a30d300b30090603551d1304023000";

    private final SSLContext context;
    private final Executor handshakes;

    /**
     * Makes the key, which is too slow for the engine thread.
     *
     * @param handshakes runs the public-key work
     */
    public SelfSignedTls(Executor handshakes) throws GeneralSecurityException, IOException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256);
        KeyPair keys = generator.generateKeyPair();
        char[] password = {};
        // The default kind of store would spend a long time encrypting a key that never leaves memory.
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, password);
        store.setKeyEntry("braid", keys.getPrivate(), password, new Certificate[] {certificateOf(keys)});
        KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(store, password);
        this.context = SSLContext.getInstance("TLS");
        this.handshakes = handshakes;
        context.init(managers.getKeyManagers(), new TrustManager[0], null);
    }

    /** The protocol's own time limit for logging in covers the handshake too. */
    public SslHandler newHandler(Channel channel) {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setEnabledProtocols(new String[] {"TLSv1.3", "TLSv1.2"});
        SslHandler handler = new TlsHandler(engine, channel, handshakes);
        handler.setHandshakeTimeoutMillis(0);
        return handler;
    }

    private static Certificate certificateOf(KeyPair keys) throws GeneralSecurityException {
        HexFormat hex = HexFormat.of();
        byte[] name = new X500Principal("CN=Braid").getEncoded();
        // Some clients refuse two certificates with one issuer and one serial number.
        byte[] serial = new BigInteger(127, new SecureRandom()).setBit(0).toByteArray();
        byte[] content = der(
                SEQUENCE,
                hex.parseHex(VERSION_3),
                der(INTEGER, serial),
                hex.parseHex(ECDSA_WITH_SHA_256),
                name,
                der(SEQUENCE, time(UTC_TIME, "000101000000Z"), time(GENERALIZED_TIME, "99991231235959Z")),
                name,
                keys.getPublic().getEncoded(),
                hex.parseHex(EXTENSIONS_OF_NO_AUTHORITY));
        Signature signer = Signature.getInstance("SHA256withECDSA");
        signer.initSign(keys.getPrivate());
        signer.update(content);
        byte[] whole =
                der(SEQUENCE, content, hex.parseHex(ECDSA_WITH_SHA_256), der(BIT_STRING, new byte[1], signer.sign()));
        return CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(whole));
    }

    private static byte[] time(int tag, String text) {
        return der(tag, text.getBytes(StandardCharsets.US_ASCII));
    }

    private static byte[] der(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (length > 0xFF) {
            out.write(0x82);
            out.write(length >> 8);
        } else if (length > 0x7F) {
            out.write(0x81);
        }
        out.write(length);
        Arrays.stream(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }
}
