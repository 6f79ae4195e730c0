package dev.braidmq.admin;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An answer, whose body is written as JSON.
 *
 * @param revealsState whether it must wait until all that was done before it is committed
 */
record Response(int status, @Nullable Object body, boolean revealsState) {
    static Response ok(Object body) {
        return new Response(200, body, true);
    }

    /** Answers a PUT. */
    static Response stored(boolean isNew) {
        return new Response(isNew ? 201 : 204, null, true);
    }

    static Response deleted() {
        return new Response(204, null, true);
    }

    static Response error(int status, String reason) {
        String error = HttpResponseStatus.valueOf(status)
                .reasonPhrase()
                .toLowerCase(Locale.ROOT)
                .replace(' ', '_');
        return new Response(status, Map.of("error", error, "reason", reason), false);
    }
}
