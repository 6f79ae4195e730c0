package dev.braidmq.net.http;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A response.
 *
 * @param stream the body, if it is not given whole
 * @param revealsState whether it must wait until all that was done before it is committed
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record HttpAnswer(
        int status,
        Map<String, String> headers,
        byte[] body,
        @Nullable HttpStream stream,
        boolean revealsState) {

    /** Makes one that leaves once all that was done before it is committed. */
    public HttpAnswer(int status, Map<String, String> headers, byte[] body) {
        this(status, headers, body, null, true);
    }

    /** Lets it leave without waiting for the disk, as what reports on the disk must. */
    public HttpAnswer atOnce() {
        return new HttpAnswer(status, headers, body, stream, false);
    }
}
