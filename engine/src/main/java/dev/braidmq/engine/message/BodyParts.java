package dev.braidmq.engine.message;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Gives a body in order, a part at a time. */
public interface BodyParts {
    /** Returns the next part, which the caller may consume and which is valid until the next call, or null at the end. */
    @Nullable
    ByteBuffer next() throws IOException;

    /** Gives a body that is at hand, without moving its position. */
    static BodyParts of(ByteBuffer body) {
        ByteBuffer rest = body.duplicate();
        return () -> rest.hasRemaining() ? rest : null;
    }
}
