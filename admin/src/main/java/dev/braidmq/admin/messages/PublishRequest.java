package dev.braidmq.admin.messages;

import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.publish.Publisher;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A message that a client has sent as JSON, in the form of RabbitMQ's publish route. */
public record PublishRequest(Form form, Map<String, Value> properties, ByteBuffer body) {

    /** Sends a message, and returns whether it went anywhere. */
    public interface Sender {
        boolean send(Request request, Session session, PublishRequest message);
    }

    /** Reads a request's body on the worker, and sends it once the disk has room. A limit on the rate holds up the answer. */
    public static CompletableFuture<Response> answer(AdminContext context, Request request, Sender sender) {
        return context.offEngine(() -> read(Json.read(request.bytes(), Json.MAX_TOKENS), context.maxMessageBytes()))
                .thenCompose(message -> context.roomToPublish()
                        .thenCompose(room -> request.inSession(session -> {
                            Response routed = Response.ok(Map.of("routed", sender.send(request, session, message)));
                            return context.withinRate(session).thenApply(within -> routed);
                        })));
    }

    /** Hands the message to some work, having logged its body in parts if that is large. */
    private <T> T send(AdminContext context, Envelope envelope, Function<Message, T> work) {
        if (body.remaining() <= context.engine().maxWholeBodyBytes()) {
            return work.apply(Message.of(envelope, body));
        }
        try (Upload upload = context.engine().upload(body.remaining())) {
            upload.append(body.duplicate());
            return work.apply(upload.toMessage(envelope));
        }
    }

    /** Publishes it to an exchange, and returns whether it went anywhere. */
    public boolean publish(AdminContext context, Session session, String exchange, String routingKey) {
        context.catalog().exchange(session.vhostName(), exchange);
        Envelope envelope = context.properties().envelopeOf(session, exchange, routingKey, properties);
        Publisher.Outcome outcome = send(context, envelope, session.publisher()::publish);
        if (outcome == Publisher.Outcome.REJECTED) {
            throw Refusal.precondition("a full queue turned the message away; any others have their copies");
        } else if (outcome == Publisher.Outcome.DUPLICATE) {
            throw Refusal.precondition(
                    "a queue already has a message with this x-deduplication-header; any others have their copies");
        }
        return outcome == Publisher.Outcome.ROUTED;
    }

    private static PublishRequest read(Form form, int maxBytes) {
        byte[] body = form.choice("payload_encoding", "string", "base64").equals("string")
                ? Text.encode(form.text("payload"))
                : decode(form.text("payload"));
        if (body.length > maxBytes) {
            throw new Failure(413, "a message may have at most " + maxBytes + " bytes; see --max-message-size");
        }
        return new PublishRequest(form, form.table("properties"), ByteBuffer.wrap(body));
    }

    @SuppressWarnings("UnusedException")
    private static byte[] decode(String base64) {
        try {
            return Base64.getDecoder().decode(base64.replaceAll("\\s", ""));
        } catch (IllegalArgumentException e) {
            throw Form.invalid("payload", "base64, as 'payload_encoding' says");
        }
    }
}
