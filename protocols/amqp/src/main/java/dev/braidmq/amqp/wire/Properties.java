package dev.braidmq.amqp.wire;

import dev.braidmq.engine.value.Value;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A message's properties, kept as their bytes. An edit copies what it leaves alone, so types and order survive it. */
public final class Properties {
    private static final List<Property> ALL = List.of(Property.values());

    /** Stored properties were held to the limit on depth when they came. It may have been lowered since. */
    private static final int STORED_DEPTH = 1024;

    private final ByteBuffer bytes;
    private final ByteBuf view;
    private final int maxDepth;
    private final int flags;

    /** Where each property starts, by its bit. Each ends where the next lower bit's starts. */
    private final int[] starts = new int[Short.SIZE];

    /** Finds the properties in a buffer, or throws {@link AmqpException}. */
    public Properties(ByteBuffer bytes, int maxDepth) {
        this.bytes = bytes;
        this.view = Unpooled.wrappedBuffer(bytes);
        this.maxDepth = maxDepth;
        WireReader in = new WireReader(view, 0, bytes.remaining(), maxDepth);
        this.flags = in.shortInt();
        for (int i = 0; i < ALL.size(); i++) {
            Property property = ALL.get(i);
            starts[property.bit] = in.position();
            if (property.isIn(flags)) {
                property.skip(in);
            }
        }
        starts[Property.CLUSTER_ID.bit - 1] = in.position();
        if ((flags & 3) != 0 || in.remaining() > 0) {
            throw new AmqpException(ReplyCode.FRAME_ERROR, "cannot decode properties that the basic class lacks");
        }
    }

    public static Properties stored(ByteBuffer bytes) {
        return new Properties(bytes, STORED_DEPTH);
    }

    public ByteBuffer bytes() {
        return bytes;
    }

    public boolean has(Property property) {
        return property.isIn(flags);
    }

    /** Returns a reader of a property that the message has. */
    public WireReader read(Property property) {
        return new WireReader(view, starts[property.bit], starts[property.bit - 1], maxDepth);
    }

    public @Nullable String text(Property property) {
        return has(property) ? read(property).shortString() : null;
    }

    /** Returns a property of one octet, or 0. */
    public int octet(Property property) {
        return has(property) ? read(property).octet() : 0;
    }

    public Map<String, Value> headers() {
        return has(Property.HEADERS) ? read(Property.HEADERS).table() : Map.of();
    }

    /** Returns one header, and builds no other. */
    public @Nullable Value header(String name) {
        if (has(Property.HEADERS)) {
            for (WireReader fields = read(Property.HEADERS).nested(); fields.remaining() > 0; fields.skipValue()) {
                if (fields.shortString(name).equals(name)) {
                    return fields.value();
                }
            }
        }
        return null;
    }

    /** Returns these properties with a short string set, or removed if it is null. */
    public Properties with(Property property, @Nullable String text) {
        return replace(property, text == null ? new WireWriter() : new WireWriter().shortString(text));
    }

    public Properties withTimestamp(long epochSeconds) {
        return replace(Property.TIMESTAMP, new WireWriter().longInt(epochSeconds));
    }

    /** Returns these properties with some headers removed and others set. */
    public Properties withHeaders(Set<String> removed, Map<String, Value> set) {
        WireWriter out = new WireWriter();
        out.sized(() -> {
            WireReader old = has(Property.HEADERS) ? read(Property.HEADERS).nested() : null;
            while (old != null && old.remaining() > 0) {
                int start = old.position();
                String key = old.shortString();
                old.skipValue();
                if (!removed.contains(key) && !set.containsKey(key)) {
                    out.raw(view.nioBuffer(start, old.position() - start));
                }
            }
            out.fields(set);
        });
        return replace(Property.HEADERS, out);
    }

    private Properties replace(Property property, WireWriter value) {
        int start = starts[property.bit];
        int end = starts[property.bit - 1];
        int mask = 1 << property.bit;
        ByteBuf edited = Unpooled.buffer(bytes.remaining() - (end - start) + value.sizeBytes())
                .writeShort(value.sizeBytes() > 0 ? flags | mask : flags & ~mask)
                .writeBytes(view, Short.BYTES, start - Short.BYTES)
                .writeBytes(value.written())
                .writeBytes(view, end, bytes.remaining() - end);
        return new Properties(edited.nioBuffer(), maxDepth);
    }
}
