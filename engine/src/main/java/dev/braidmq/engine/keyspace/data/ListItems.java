package dev.braidmq.engine.keyspace.data;

import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.List;

/** Turns the item of a list into a message and back. The body is logged at most once. */
public final class ListItems {
    private ListItems() {}

    public static Message messageOf(Payload item) {
        return Message.plain(item.sizeBytes(), item.atHand(), item.parts());
    }
    /** Logs the body if it is not in the log yet. */
    public static Payload itemOf(Message message, MessageBlobs blobs) {
        ByteBuffer body = message.body();
        List<BlobRef> parts = message.isLogged() || body == null ? message.parts() : List.of(blobs.appendPart(body));
        return Payload.logged(parts, message.bodyBytes(), body);
    }
}
