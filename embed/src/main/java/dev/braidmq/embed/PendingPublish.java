package dev.braidmq.embed;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One publish, from the call to the completion of its future. */
final class PendingPublish {
    final Address address;
    final String routingKey;
    final MessageData data;
    final long costBytes;
    final CompletableFuture<Void> future = new CompletableFuture<>();

    /** Why the engine would not take it. */
    @Nullable
    String refusal;

    PendingPublish(Address address, String routingKey, MessageData data) {
        this.address = address;
        this.routingKey = routingKey;
        this.data = data;
        this.costBytes = data.costBytes();
    }
}
