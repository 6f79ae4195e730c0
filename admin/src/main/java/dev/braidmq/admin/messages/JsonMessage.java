package dev.braidmq.admin.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.BodyStream;
import dev.braidmq.engine.message.Message;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A message on its way out as JSON, with as much of its body as was asked for. */
final class JsonMessage {
    private static final int READ_BYTES = 128 << 10;

    /** JSON takes six bytes for a control character, so a larger body that has any is given in base64. */
    private static final int MAX_ESCAPED_BYTES = 1 << 20;

    private final ObjectNode fields;
    private final ByteBuffer body;
    private final int wholeBytes;
    private final CompletableFuture<JsonMessage> loaded = new CompletableFuture<>();
    private @Nullable BodyStream stream;

    /** Copies what it needs of a delivery, and begins to read a body that is not at hand. */
    JsonMessage(AdminContext context, Delivery delivery, int maxBodyBytes) {
        Message message = delivery.message();
        this.wholeBytes = message.bodyBytes();
        this.body = ByteBuffer.allocate(Math.min(wholeBytes, maxBodyBytes));
        this.fields = Json.object()
                .put("exchange", message.envelope().exchange())
                .put("routing_key", message.envelope().routingKey())
                .put("redelivered", delivery.redelivered())
                .put("payload_bytes", wholeBytes);
        fields.set("properties", Json.fromTable(context.properties().propertiesOf(delivery)));
        ByteBuffer atHand = message.body();
        if (atHand != null) {
            body.put(atHand.slice(atHand.position(), body.remaining()));
        } else {
            stream = context.engine().openBody(message, this::read);
        }
        context.loop().execute(this::read);
    }

    /** Completes, outside the call that delivered the message, once the body has been read. */
    CompletableFuture<JsonMessage> loaded() {
        return loaded;
    }

    /** Returns the fields so far, for the caller to add to. */
    ObjectNode fields() {
        return fields;
    }

    /** Returns about how much memory it takes. */
    int sizeBytes() {
        return body.capacity() + fields.get("properties").toString().length();
    }

    /** Adds the body, as a string if it is UTF-8 and that is allowed. It may be large, so this is for the worker. */
    ObjectNode toJson(boolean alwaysBase64) {
        String text = alwaysBase64 ? null : asText();
        return fields.put("payload_encoding", text == null ? "base64" : "string")
                .put("payload", text == null ? Base64.getEncoder().encodeToString(body.array()) : text);
    }

    /** A body that was cut within a character is still text. */
    private @Nullable String asText() {
        for (int at = 0; body.capacity() > MAX_ESCAPED_BYTES && at < body.capacity(); at++) {
            if (body.get(at) >= 0 && body.get(at) < ' ' && "\t\r\n".indexOf(body.get(at)) < 0) {
                return null;
            }
        }
        java.nio.CharBuffer text = java.nio.CharBuffer.allocate(body.capacity());
        boolean isWhole = body.capacity() == wholeBytes;
        return UTF_8.newDecoder()
                        .decode(ByteBuffer.wrap(body.array()), text, isWhole)
                        .isError()
                ? null
                : text.flip().toString();
    }

    private void read() {
        if (loaded.isDone()) {
            return;
        }
        try {
            while (stream != null && stream.hasNext() && body.hasRemaining()) {
                ByteBuffer bytes = stream.next(Math.min(READ_BYTES, body.remaining()));
                if (bytes == null) {
                    return;
                }
                body.put(bytes);
            }
            closeStream();
            loaded.complete(this);
        } catch (IOException e) {
            closeStream();
            loaded.completeExceptionally(new Failure(500, String.valueOf(e.getMessage())));
        }
    }

    private void closeStream() {
        if (stream != null) {
            stream.close();
        }
    }
}
