package dev.braidmq.net.http;

import java.util.concurrent.CompletableFuture;

/** What an HTTP port serves. It is called on the engine thread. */
public interface HttpService {
    /** Returns the size of the largest body that it takes. */
    int maxBodyBytes();

    /** Returns the size of the largest body that one request may have, which is no more than that. */
    default int maxBodyBytes(String method, String uri) {
        return maxBodyBytes();
    }

    /** Whether a request has credentials, or goes on to send some. */
    default boolean logsIn(HttpCall call) {
        return call.headers().contains("authorization");
    }

    /** Answers a request. The future completes on the engine thread. */
    CompletableFuture<HttpAnswer> answer(HttpCall call);

    /** Words, in the service's own form, an error that no request got far enough to be answered with. */
    HttpAnswer refusal(int status, String reason);
}
