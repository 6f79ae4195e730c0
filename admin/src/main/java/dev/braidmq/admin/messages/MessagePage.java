package dev.braidmq.admin.messages;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.engine.delivery.Delivery;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The messages of one answer, which has a bound on their number and on their memory. */
public final class MessagePage {
    /** The most that is shown of one body. */
    public static final int MAX_BODY_BYTES = 16 << 20;

    /** No further message is taken once the page has this much. */
    private static final int MAX_BYTES = 8 << 20;

    private final AdminContext context;
    private final long maxCount;
    private final int maxBodyBytes;
    private final List<JsonMessage> messages = new ArrayList<>();
    private CompletableFuture<Void> loaded = CompletableFuture.allOf();
    private long sizeBytes;

    public MessagePage(AdminContext context, long maxCount, int maxBodyBytes) {
        this.context = context;
        this.maxCount = maxCount;
        this.maxBodyBytes = maxBodyBytes;
    }

    /** Copies what it needs of a delivery, and returns its fields for the caller to add to. */
    public ObjectNode add(Delivery delivery) {
        JsonMessage shown = new JsonMessage(context, delivery, maxBodyBytes);
        messages.add(shown);
        sizeBytes += shown.sizeBytes();
        loaded = CompletableFuture.allOf(loaded, shown.loaded());
        return shown.fields();
    }

    public boolean hasRoom() {
        return messages.size() < maxCount && sizeBytes < MAX_BYTES;
    }

    /** Completes once every body so far has been read. */
    public CompletableFuture<Void> loaded() {
        return loaded;
    }

    /** It may be large, so this is for the worker. */
    public ArrayNode toJson(boolean alwaysBase64) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        messages.forEach(message -> array.add(message.toJson(alwaysBase64)));
        return array;
    }
}
