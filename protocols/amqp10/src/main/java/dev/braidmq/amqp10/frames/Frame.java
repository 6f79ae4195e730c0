package dev.braidmq.amqp10.frames;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.TypeReader;
import java.nio.ByteBuffer;

/**
 * The body of a frame whose performative has been checked for its sizes and depth. It is a view, valid as long as its bytes.
 *
 * @param body the performative and the payload
 */
public record Frame(Composite type, Encoded performative, ByteBuffer body) {
    /** The levels that an attach takes down to the value of a filter. */
    private static final int OWN_DEPTH = 8;

    /** Reads a body that is not empty, or throws {@link InvalidInput}. */
    public static Frame of(ByteBuffer body, int maxDepth) {
        Encoded performative = new TypeReader(body, maxDepth + OWN_DEPTH).next();
        Composite type = Composite.of(performative);
        if (type == null) {
            throw InvalidInput.undecodable("a frame does not begin with a known performative");
        }
        return new Frame(type, performative, body);
    }

    public ByteBuffer payload() {
        int start = performative.end();
        return body.slice(start, body.limit() - start);
    }

    /** Returns one field of the performative, which is null's value if it was left out. */
    public Encoded field(int index) {
        return performative.undescribed().item(index);
    }

    /** Returns a frame that outlives the buffer which this one views. */
    public Frame detached() {
        ByteBuffer copy =
                ByteBuffer.allocate(body.remaining()).put(body.duplicate()).flip();
        return new Frame(type, Encoded.at(copy, 0), copy);
    }

    Fields fields() {
        return new Fields(type, performative);
    }
}
