package dev.braidmq.amqp10.management;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Answers the requests on a pair of management links, with RabbitMQ's status codes. */
public final class ManagementNode {
    private final QueueRequests queues;
    private final ExchangeRequests exchanges;
    private final BindingRequests bindings;
    private final int maxDepth;
    private final Function<String, CompletableFuture<Void>> renewToken;

    /**
     * Makes one.
     *
     * @param renewToken gives the connection a new token, and completes on the engine thread
     */
    public ManagementNode(
            Session session, String nodeName, int maxDepth, Function<String, CompletableFuture<Void>> renewToken) {
        this.queues = new QueueRequests(session, nodeName);
        this.exchanges = new ExchangeRequests(session);
        this.bindings = new BindingRequests(session);
        this.maxDepth = maxDepth;
        this.renewToken = renewToken;
    }

    /**
     * Carries out a request and gives the message that answers it, on the engine thread and nearly always at once. It throws
     * {@link InvalidInput} for what is no request. It throws or fails with a {@link Refusal} if the user lacks a right.
     */
    public CompletableFuture<ByteBuffer> handle(ByteBuffer message) {
        Request request = Request.read(message, maxDepth);
        ByteBuffer id = request.id();
        return answering(() -> route(request)).thenApply(response -> response.encode(id));
    }

    private CompletableFuture<Response> route(Request request) {
        List<String> path = request.path();
        List<String> shape = new ArrayList<>(path);
        boolean hasName = path.size() > 2 && !path.get(1).equals("auth");
        if (hasName) {
            shape.set(2, "*");
        }
        String segment = hasName ? path.get(2) : "";
        return switch (request.method() + " " + String.join("/", shape)) {
            case "GET /queues/*" -> done(queues.get(Request.decode(segment)));
            case "PUT /queues/*" -> done(queues.declare(Request.decode(segment), request));
            case "DELETE /queues/*" -> done(queues.delete(Request.decode(segment)));
            case "DELETE /queues/*/messages" -> purge(Request.decode(segment));
            case "PUT /exchanges/*" -> done(exchanges.declare(Request.decode(segment), request));
            case "DELETE /exchanges/*" -> done(exchanges.delete(Request.decode(segment)));
            case "POST /bindings" -> done(bindings.add(request));
            case "GET /bindings" -> done(bindings.list(request));
            case "DELETE /bindings/*" -> done(bindings.remove(segment));
            case "PUT /auth/tokens" -> renew(request.body());
            default ->
                throw Failure.badRequest(
                        "there is no such request; the paths begin with /queues/, /exchanges/, /bindings or /auth/tokens");
        };
    }

    private CompletableFuture<Response> purge(String name) {
        return queues.prepareToPurge(name).thenCompose(prepared -> answering(() -> done(queues.purge(name))));
    }

    private CompletableFuture<Response> renew(Encoded token) {
        if (token.kind() != Kind.BINARY) {
            throw Failure.badRequest("the body must be the token, as a binary");
        }
        return renewToken.apply(token.text()).thenApply(renewed -> Response.NO_CONTENT);
    }

    private static CompletableFuture<Response> answering(Supplier<CompletableFuture<Response>> work) {
        try {
            return work.get();
        } catch (Refusal refusal) {
            return done(Failure.of(refusal).toResponse());
        } catch (Failure failure) {
            return done(failure.toResponse());
        }
    }

    private static CompletableFuture<Response> done(Response response) {
        return CompletableFuture.completedFuture(response);
    }
}
