package dev.braidmq.net.http;

import io.netty.handler.codec.http.HttpHeaders;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;

/**
 * A whole request. HEAD arrives as GET.
 *
 * @param local the address that the client reached
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and a copy of each body would be waste.
public record HttpCall(
        String method,
        String uri,
        HttpHeaders headers,
        byte[] body,
        InetSocketAddress remote,
        InetSocketAddress local) {

    public boolean isFromLoopback() {
        return remote.getAddress().isLoopbackAddress();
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
