package dev.braidmq.admin.routing;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.net.http.HttpStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lets only so many requests do something that takes much memory at once. The others wait, in order. */
public final class ConcurrencyLimit {
    /** A client that has hung up leaves its request waiting, so the limit on connections does not bound these. */
    private static final int MAX_WAITING = 64;

    private final AdminContext context;
    private final ArrayDeque<Runnable> waiting = new ArrayDeque<>();
    private int free;

    public ConcurrencyLimit(AdminContext context, int count) {
        this.context = context;
        this.free = count;
    }

    /** Does some work in a turn that ends with it. */
    public <T> CompletableFuture<T> run(Supplier<CompletableFuture<T>> work) {
        return take().thenCompose(turn -> work.get()).whenComplete((result, failure) -> giveBack());
    }

    /** Makes a large JSON answer in a turn that lasts until the client has taken it. It is written on the worker. */
    public CompletableFuture<Response> answer(Supplier<CompletableFuture<Supplier<JsonNode>>> work) {
        return take().thenCompose(turn -> work.get())
                .thenCompose(body -> context.offEngine(() -> Json.write(body.get())))
                .whenComplete((bytes, failure) -> {
                    if (failure != null) {
                        giveBack();
                    }
                })
                .thenApply(bytes -> Response.streamed(Response.JSON, new Pieces(ByteBuffer.wrap(bytes))));
    }

    private CompletableFuture<Void> take() {
        if (free > 0) {
            free--;
            return CompletableFuture.allOf();
        }
        if (waiting.size() == MAX_WAITING) {
            throw new Failure(503, "too many large requests are waiting; try again shortly");
        }
        return CompletableFuture.runAsync(() -> {}, waiting::add);
    }

    private void giveBack() {
        Runnable next = waiting.poll();
        if (next == null) {
            free++;
        } else {
            context.loop().execute(next);
        }
    }

    private final class Pieces implements HttpStream {
        private static final int PIECE_BYTES = 256 << 10;

        private final ByteBuffer rest;

        Pieces(ByteBuffer rest) {
            this.rest = rest;
        }

        @Override
        public CompletableFuture<Optional<byte[]>> next() {
            byte[] piece = new byte[Math.min(PIECE_BYTES, rest.remaining())];
            rest.get(piece);
            return completedFuture(piece.length == 0 ? Optional.empty() : Optional.of(piece));
        }

        @Override
        public void close() {
            giveBack();
        }
    }
}
