package dev.braidmq.rocketmq.connection;

import dev.braidmq.engine.value.Refusal;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.util.HashMap;
import java.util.Map;

/** The table of requests, by code. */
public final class Requests {
    public interface Handler {
        /** Answers the request or arranges to, or throws a {@link Rejection} or a {@link Refusal}. */
        void handle(Request request);
    }

    /** @param missing the result when the engine finds no such thing */
    private record Row(Handler handler, boolean addsMessages, Result missing) {}

    private static final Row UNKNOWN = new Row(Requests::unsupported, false, Result.ERROR);

    private final Map<Integer, Row> rows = new HashMap<>();

    public void add(int code, Handler handler) {
        rows.put(code, new Row(handler, false, Result.NO_TOPIC));
    }

    /** Adds a request that waits whenever publishers do. */
    public void addSend(int code, Handler handler) {
        rows.put(code, new Row(handler, true, Result.NO_TOPIC));
    }

    /** Adds a request that names a message rather than a topic. */
    public void addByLocator(int code, Handler handler) {
        rows.put(code, new Row(handler, false, Result.ERROR));
    }

    boolean addsMessages(int code) {
        return rows.getOrDefault(code, UNKNOWN).addsMessages;
    }

    Result resultForMissing(int code) {
        return rows.getOrDefault(code, UNKNOWN).missing;
    }

    void handle(Request request) {
        Handler handler = rows.getOrDefault(request.frame().code(), UNKNOWN).handler;
        request.attempt(() -> handler.handle(request));
    }

    private static void unsupported(Request request) {
        throw new Rejection(
                Result.UNSUPPORTED,
                "request code " + request.frame().code() + " is not supported by Braid; see docs/rocketmq.md");
    }
}
