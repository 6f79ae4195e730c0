package dev.braidmq.amqp10.frames;

import dev.braidmq.amqp10.types.InvalidInput;
import java.nio.ByteBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.codec.decoders.ProtonDecoderFactory;
import org.apache.qpid.protonj2.codec.encoders.ProtonEncoderFactory;
import org.apache.qpid.protonj2.types.security.SaslPerformative;

/** ProtonJ2's codec, for all frames but the three that every message causes. Its caches belong to one engine thread. */
public final class Codec {
    private final Decoder decoder = ProtonDecoderFactory.create();
    private final Encoder encoder = ProtonEncoderFactory.create();
    private final Decoder saslDecoder = ProtonDecoderFactory.createSasl();
    private final Encoder saslEncoder = ProtonEncoderFactory.createSasl();

    /** Decodes a frame's performative as the class that goes with its type, or throws {@link InvalidInput}. */
    public <T> T decode(Frame frame, Class<T> type) {
        ByteBuffer raw = frame.performative().raw();
        byte[] bytes = new byte[raw.remaining()];
        raw.get(bytes);
        Decoder chosen = SaslPerformative.class.isAssignableFrom(type) ? saslDecoder : decoder;
        try {
            return type.cast(
                    chosen.readObject(ProtonBufferAllocator.defaultAllocator().copy(bytes), chosen.newDecoderState()));
        } catch (RuntimeException e) {
            // It throws many kinds, for a field of the wrong type or a value out of range.
            throw InvalidInput.undecodable("cannot decode " + frame.type().label() + ": " + e.getMessage());
        }
    }

    byte[] encode(Object performative) {
        Encoder chosen = performative instanceof SaslPerformative ? saslEncoder : encoder;
        try (ProtonBuffer out = ProtonBufferAllocator.defaultAllocator().allocate()) {
            chosen.writeObject(out, chosen.newEncoderState(), performative);
            byte[] bytes = new byte[out.getReadableBytes()];
            out.readBytes(bytes, 0, bytes.length);
            return bytes;
        }
    }
}
