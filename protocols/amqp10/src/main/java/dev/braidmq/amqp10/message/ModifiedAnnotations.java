package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.amqp10.types.TypeReader;
import dev.braidmq.amqp10.types.TypedValues;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;

/** The annotations that a consumer adds to a message with the outcome {@code modified}. */
public final class ModifiedAnnotations {
    private static final int MAX_NAME_BYTES = 255;

    private ModifiedAnnotations() {}

    /** Has the engine keep an encoded map of them for a message that is about to be settled. It throws {@link InvalidInput}, or refuses. */
    public static void apply(Leases leases, long tag, ByteBuffer encodedMap, MessageLimits limits) {
        Encoded map = new TypeReader(encodedMap, limits.maxDepth()).next();
        if (!map.isNull() && map.kind() != Kind.MAP) {
            throw InvalidInput.undecodable("the message-annotations of the outcome modified must be a map");
        }
        map.forEach((key, value) -> {
            if (!key.kind().isText() || !key.text().startsWith("x-") || key.content().length > MAX_NAME_BYTES) {
                throw InvalidInput.invalidField(
                        "each annotation of the outcome modified needs a name that begins with 'x-', of at most "
                                + MAX_NAME_BYTES + " bytes");
            } else if (TypedValues.read(value) == null) {
                throw InvalidInput.invalidField("an annotation of the outcome modified cannot be of type "
                        + value.kind().label());
            }
        });
        Map<String, Value> headers = new LinkedHashMap<>(TypedValues.readPlainFields(map));
        // RabbitMQ makes a timestamp its number of milliseconds.
        map.forEach((key, value) -> {
            if (value.kind() == Kind.TIMESTAMP) {
                headers.put(key.text(), new Value.Whole(value.number()));
            }
        });
        if (!headers.isEmpty()) {
            leases.amend(tag, new Amendment(0, headers));
        }
    }
}
