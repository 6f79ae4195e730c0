package dev.braidmq.admin.management;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.admin.messages.MessagePage;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One request for messages from a queue. It takes them as a client's gets would, and passes one verdict on all. */
final class GetMessages implements Consumer {
    private static final int MAX_COUNT = 10_000;

    private final AdminContext context;
    private final Request request;
    private final long maxBodyBytes;
    private final boolean alwaysBase64;
    private final Verdict verdict;
    private final MessagePage page;

    /** Whether the get at hand found a message. */
    private CompletableFuture<Boolean> answer = new CompletableFuture<>();

    private boolean terminated;

    GetMessages(AdminContext context, Request request) {
        Form form = request.body();
        this.context = context;
        this.request = request;
        this.maxBodyBytes = form.whole("truncate", 0, Long.MAX_VALUE, Long.MAX_VALUE);
        this.alwaysBase64 = form.choice("encoding", "auto", "base64").equals("base64");
        String mode = form.choice(
                "ackmode", "ack_requeue_true", "reject_requeue_true", "ack_requeue_false", "reject_requeue_false");
        this.verdict =
                mode.endsWith("true") ? Verdict.REQUEUE : mode.startsWith("ack") ? Verdict.ACKNOWLEDGE : Verdict.REJECT;
        this.page = new MessagePage(context, form.whole("count", 1, MAX_COUNT, 1), (int)
                Math.min(maxBodyBytes, MessagePage.MAX_BODY_BYTES));
    }

    /** If anything fails, closing the session gives back all that was taken. */
    CompletableFuture<Supplier<JsonNode>> run() {
        Session session = request.openSession(this::terminated);
        Leases leases = session.consumers().open((tag, timeoutMillis) -> {});
        return completedFuture(leases)
                .thenCompose(opened -> takeRest(session, opened))
                .<Supplier<JsonNode>>thenApply(taken -> {
                    requireSession();
                    leases.settle(0, true, verdict);
                    return () -> page.toJson(alwaysBase64);
                })
                .whenComplete((body, failure) -> session.close());
    }

    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public void deliver(Delivery delivery, long tag) {
        if (Math.min(delivery.message().bodyBytes(), maxBodyBytes) > MessagePage.MAX_BODY_BYTES) {
            refused(Refusal.precondition(
                    "a body has more than " + MessagePage.MAX_BODY_BYTES + " bytes; set 'truncate', or use AMQP"));
        } else {
            page.add(delivery).put("message_count", delivery.stillReady());
            answer.complete(true);
        }
    }

    @Override
    public void ended() {
        answer.complete(false);
    }

    @Override
    public void refused(Refusal refusal) {
        answer.completeExceptionally(refusal);
    }

    @Override
    public void failed(String reason) {
        answer.completeExceptionally(new Failure(500, reason));
    }

    private void terminated(String reason) {
        terminated = true;
        answer.completeExceptionally(new Failure(503, reason));
    }

    /** The engine answers in the middle of its own work, so what follows is a task of its own. */
    private CompletableFuture<Void> takeRest(Session session, Leases leases) {
        requireSession();
        answer = new CompletableFuture<>();
        Refusal.calling("basic.get", () -> session.queues().get(leases, request.name(), false, this));
        return answer.whenCompleteAsync(
                        (got, failure) -> {}, task -> context.loop().schedule(0, task))
                .thenCompose(got -> page.loaded()
                        .thenCompose(loaded ->
                                got && page.hasRoom() ? takeRest(session, leases) : CompletableFuture.allOf()));
    }

    private void requireSession() {
        if (terminated) {
            throw new Failure(503, "the session ended before all messages were read; none was removed");
        }
    }
}
