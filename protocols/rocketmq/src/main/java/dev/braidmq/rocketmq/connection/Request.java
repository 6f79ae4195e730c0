package dev.braidmq.rocketmq.connection;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.MessageRecord;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** A frame to be answered, now or later, and who it is from. */
public record Request(Caller caller, Frame frame) {
    public Session session() {
        return caller.session;
    }

    public RocketMqServer server() {
        return caller.connection.server;
    }

    /** Returns a request that can still be answered, and holds none of the client's input. */
    public Request stub() {
        return new Request(caller, frame.stub());
    }

    public void answer(Frame response) {
        answer(response, List.of());
    }

    public void answer(Frame response, List<MessageRecord> records) {
        if (!frame.isOneWay()) {
            caller.connection.output.send(response.answering(frame), records);
        }
    }

    public void answerOk() {
        answer(Frame.ok());
    }

    public void answerWith(JsonNode body) {
        answer(Frame.ok().body(body.toString()));
    }

    /** Does some work, and answers with the reason if it is refused. */
    void attempt(Runnable work) {
        try {
            work.run();
        } catch (Rejection | Refusal e) {
            fail(e);
        }
    }

    /** Goes on once the engine has a result, which it usually has at once. The frame's body is gone by then. */
    public <T> void when(CompletableFuture<T> result, Consumer<T> then) {
        await(result, 1, then, () -> {});
    }

    /** Does the same for an answer that may be large, so the connection's next request waits for it. */
    public <T> void whenListed(CompletableFuture<T> result, Consumer<T> then) {
        await(result, RocketMqConnection.MAX_ERRANDS, then, () -> {});
    }

    /** Does the same for a long poll, which holds up no other request, and then runs {@code last} however it ended. */
    public <T> void whenPolled(CompletableFuture<T> result, Consumer<T> then, Runnable last) {
        await(result, 0, then, last);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback leaves nothing to throw.
    private <T> void await(CompletableFuture<T> result, int weight, Consumer<T> then, Runnable last) {
        int waiting = result.isDone() ? 0 : weight;
        caller.connection.countPendingReads(waiting);
        result.whenComplete((value, failure) -> {
            try {
                caller.connection.countPendingReads(-waiting);
                if (failure == null) {
                    attempt(() -> then.accept(value));
                } else {
                    fail(failure instanceof CompletionException ? Objects.requireNonNull(failure.getCause()) : failure);
                }
            } catch (RuntimeException e) {
                caller.connection.failed(e);
            }
            last.run();
        });
    }

    public void fail(Throwable cause) {
        if (cause instanceof Rejection rejection) {
            if (rejection.isUnsupported()) {
                server().unserved
                        .note(String.valueOf(rejection.getMessage()), caller.connection.host(), caller.clientId);
            }
            answer(rejection.toResponse());
        } else if (cause instanceof Refusal refusal) {
            answer(Frame.response(resultOf(refusal)).remark(refusal.text()));
        } else if (cause instanceof IOException) {
            answer(Frame.response(Result.ERROR).remark("stored data cannot be read: " + cause.getMessage()));
        } else if (!(cause instanceof CancellationException)) {
            throw new IllegalStateException("request " + frame.code() + " failed", cause);
        }
    }

    private Result resultOf(Refusal refusal) {
        return switch (refusal.kind()) {
            case NOT_FOUND -> server().requests.resultForMissing(frame.code());
            case ACCESS_REFUSED -> Result.FORBIDDEN;
            default -> Result.ERROR;
        };
    }
}
