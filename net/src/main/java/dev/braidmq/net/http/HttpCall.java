package dev.braidmq.net.http;

import dev.braidmq.net.Network;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A whole request. HEAD arrives as GET.
 *
 * @param local the address that the client reached
 * @param isHttps whether the client sent it over TLS, which may have ended at another node of the cluster
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and a copy of each body would be waste.
public record HttpCall(
        String method,
        String uri,
        HttpHeaders headers,
        byte[] body,
        InetSocketAddress remote,
        InetSocketAddress local,
        boolean isHttps) {

    /** An address, or a name that no DNS server answers for, with any port. */
    private static final Pattern OWN_HOST =
            Pattern.compile("(?i)(|(.*\\.)?localhost\\.?|[0-9.]+|\\[[^\\]]+\\])(:\\d*)?");

    /**
     * Whether it may have loopback's trust. One that asks for some other name may not: a web page can point its own
     * name at 127.0.0.1, and then speak through a browser on this host.
     */
    public boolean isFromLoopback() {
        return remote.getAddress().isLoopbackAddress()
                && OWN_HOST.matcher(headers.get("host", "")).matches();
    }

    /** Names it and its client for the log. The user's name must be printable. */
    public String describe(String user) {
        return describe(method, uri) + " by " + user + " from " + Network.show(remote);
    }

    /** The query is left out, since it may hold a secret. */
    static String describe(String method, String uri) {
        return "HTTP's " + (method + " " + new QueryStringDecoder(uri).rawPath()).replaceAll("[^ -~]", "?");
    }

    /** Returns the {@code user:password} of Basic authentication, or a Bearer token as it is. */
    public Optional<String> credentials() {
        String[] words = headers.get("authorization", "").strip().split(" +", 2);
        if (words.length == 2 && words[0].equalsIgnoreCase("Bearer")) {
            return Optional.of(words[1]);
        }
        if (words.length < 2 || !words[0].equalsIgnoreCase("Basic")) {
            return Optional.empty();
        }
        try {
            return Optional.of(new String(Base64.getDecoder().decode(words[1]), StandardCharsets.UTF_8));
        } catch (IllegalArgumentException notBase64) {
            return Optional.of("");
        }
    }
}
