package dev.braidmq.admin.routing;

import dev.braidmq.net.http.HttpAnswer;
import dev.braidmq.net.http.HttpStream;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An answer.
 *
 * @param stream the body, if it is not given whole
 * @param revealsState whether it must wait until all that was done before it is committed
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Response(
        int status,
        Map<String, String> headers,
        byte[] body,
        @Nullable HttpStream stream,
        boolean revealsState) {

    public static final String JSON = "application/json";

    private static final int MAX_IGNORED_NAMED = 32;
    private static final String CHALLENGE = "www-authenticate";

    /** Some tools send their password only to a realm of this name. */
    private static final String REALM = "Basic realm=\"RabbitMQ Management\"";

    /** Answers with anything that Jackson can write. */
    public static Response ok(Object body) {
        return json(200, body);
    }

    public static Response json(int status, Object body) {
        return new Response(status, Map.of("content-type", JSON), Json.write(body), null, true);
    }

    public static Response bytes(String contentType, byte[] body) {
        return new Response(200, Map.of("content-type", contentType), body, null, true);
    }

    public static Response streamed(String contentType, HttpStream stream) {
        return new Response(200, Map.of("content-type", contentType), new byte[0], stream, true);
    }

    /** Answers a PUT. */
    public static Response stored(boolean isNew) {
        return new Response(isNew ? 201 : 204, Map.of(), new byte[0], null, true);
    }

    public static Response done() {
        return stored(false);
    }

    public static Response error(int status, String reason) {
        String error = HttpResponseStatus.valueOf(status)
                .reasonPhrase()
                .toLowerCase(Locale.ROOT)
                .replace(' ', '_');
        return json(status, Map.of("error", error, "reason", reason)).atOnce();
    }

    public Response with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new Response(status, more, body, stream, revealsState);
    }

    /** Names the settings of a request that were kept and do nothing, since RabbitMQ's answers to a PUT have no body. */
    public Response ignoring(List<String> settings) {
        return settings.isEmpty()
                ? this
                : with(
                        "braid-ignored",
                        settings.stream()
                                .limit(MAX_IGNORED_NAMED)
                                .map(setting -> URLEncoder.encode(setting, StandardCharsets.UTF_8))
                                .collect(Collectors.joining(", ")));
    }

    /** Lets it leave without waiting for the disk, as what reports on the disk must. */
    public Response atOnce() {
        return new Response(status, headers, body, stream, false);
    }

    public HttpAnswer toAnswer() {
        Map<String, String> sent =
                status == 401 && !headers.containsKey(CHALLENGE) ? with(CHALLENGE, REALM).headers : headers;
        return new HttpAnswer(status, sent, body, stream, revealsState);
    }
}
