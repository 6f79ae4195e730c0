package dev.braidmq.server;

import dev.braidmq.broker.ClusterMember;
import dev.braidmq.broker.Release;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.cluster.ClusterOptions;
import dev.braidmq.cluster.link.LinkTls;
import dev.braidmq.cluster.link.Member;
import dev.braidmq.engine.access.AnonymousAccess;
import dev.braidmq.net.Tls;
import dev.braidmq.net.TlsDialer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the settings into a cluster's options, reading the files that they name. */
final class ClusterSettings {
    private static final int MIN_SECRET_BYTES = 16;
    private static final int MAX_SECRET_BYTES = 4096;

    /** For Ratis, status and copies, beside the clients that are forwarded. */
    private static final int OWN_LINKS = 128;

    private ClusterSettings() {}

    static ClusterOptions read(ClusterMember.Parts parts) throws StartupException {
        Settings settings = parts.settings();
        Release release = parts.engines().release();
        List<Member> members = members(Objects.requireNonNull(settings.cluster()));
        Member self = members.stream()
                .filter(member -> member.name().equals(settings.nodeId()))
                .findAny()
                .orElseThrow(() -> new StartupException(
                        "--cluster does not list '" + settings.nodeId() + "', which --node-id names; add it there",
                        null));
        byte[] secret = secret(Objects.requireNonNull(settings.clusterSecretFile()));
        try {
            return new ClusterOptions(
                    self,
                    members,
                    secret,
                    release.version(),
                    release.formats(),
                    settings.dataDir(),
                    settings.clusterSeed(),
                    settings.clusterLogBytes(),
                    settings.diskFreeMinBytes(),
                    parts.listeners().maxClients() + OWN_LINKS,
                    settings.anonymousAccess() == AnonymousAccess.NOWHERE,
                    tls(parts));
        } catch (IOException e) {
            throw new StartupException("cannot set up the cluster's TLS: " + e.getMessage(), e);
        }
    }

    private static @Nullable LinkTls tls(ClusterMember.Parts parts) throws IOException {
        Tls own = parts.listeners().tls();
        if (own == null) {
            return null;
        }
        Path authorities = parts.settings().clusterTlsCa();
        return new LinkTls(
                own.withoutClientCertificates(),
                authorities == null
                        ? TlsDialer.trustingAny()
                        : TlsDialer.trusting(authorities, parts.renewals()::watch),
                authorities != null);
    }

    private static List<Member> members(String list) throws StartupException {
        List<Member> members = new ArrayList<>();
        try {
            for (String item : list.split(",", -1)) {
                String[] parts = item.split("=", 2);
                if (parts.length < 2) {
                    throw new IllegalArgumentException(
                            "'" + item + "' is no member; give NAME=HOST:PORT, with commas between");
                }
                Member member = Member.of(parts[0].strip(), parts[1].strip());
                if (members.stream()
                        .anyMatch(other -> other.name().equals(member.name())
                                || other.address().equals(member.address()))) {
                    throw new IllegalArgumentException(
                            member + " repeats a name or an address; give each node its own");
                }
                members.add(member);
            }
        } catch (IllegalArgumentException e) {
            throw new StartupException("--cluster: " + e.getMessage(), e);
        }
        return List.copyOf(members);
    }

    /** An editor may have ended the file with a line break on one node and not on another. */
    private static byte[] secret(Path file) throws StartupException {
        String wayOut = "; write one with openssl rand -hex 32, and give every node a copy";
        try (InputStream in = Files.newInputStream(file)) {
            String text = new String(in.readNBytes(MAX_SECRET_BYTES), StandardCharsets.ISO_8859_1).strip();
            if (text.length() < MIN_SECRET_BYTES) {
                throw new StartupException(
                        "the secret in " + file + " has fewer than " + MIN_SECRET_BYTES + " characters" + wayOut, null);
            }
            return text.getBytes(StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            throw new StartupException(
                    "cannot read the cluster's secret (" + StartupException.reason(e) + ")" + wayOut, e);
        }
    }
}
