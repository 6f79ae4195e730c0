package dev.braidmq.rocketmq.message;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.braidmq.rocketmq.wire.MessageMetadata;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.InflaterInputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Undoes what a producer did to a large body. Its system flags name the codec. */
final class Compression {
    private static final Logger LOG = LoggerFactory.getLogger(Compression.class);

    private static final int COMPRESSED = 1;
    private static final int CODEC_SHIFT = 8;
    private static final int LZ4 = 1;
    private static final int ZSTD = 2;

    /** It bounds the native memory that a zstd frame can ask for, at 16 MiB. */
    private static final int MAX_ZSTD_WINDOW_LOG = 24;

    private Compression() {}

    static boolean isCompressed(MessageMetadata metadata) {
        return (metadata.systemFlags() & COMPRESSED) != 0;
    }

    /** Returns the name of a compressed body's codec, as a content encoding. */
    static String encodingOf(MessageMetadata metadata) {
        return switch (codecOf(metadata)) {
            case LZ4 -> "lz4";
            case ZSTD -> "zstd";
            default -> "deflate";
        };
    }

    /** Returns null for a body that is corrupt, or would have more than so many bytes. */
    static @Nullable ByteBuffer inflate(MessageMetadata metadata, ByteBuffer body, int maxBytes) {
        try (InputStream in = open(codecOf(metadata), new ByteBufInputStream(Unpooled.wrappedBuffer(body)))) {
            byte[] plain = in.readNBytes(maxBytes);
            return in.read() < 0 ? ByteBuffer.wrap(plain) : null;
        } catch (IOException | RuntimeException | LinkageError e) {
            // The bytes are the producer's and in memory, so this is no fault of the disk. The reader learns the
            // encoding.
            LOG.debug("A compressed body cannot be inflated", e);
            return null;
        }
    }

    private static int codecOf(MessageMetadata metadata) {
        return (metadata.systemFlags() & MessageMetadata.COMPRESSION) >> CODEC_SHIFT;
    }

    private static InputStream open(int codec, InputStream in) throws IOException {
        return switch (codec) {
            case LZ4 ->
                new LZ4FrameInputStream(
                        in,
                        LZ4Factory.safeInstance().safeDecompressor(),
                        XXHashFactory.safeInstance().hash32());
            case ZSTD -> new ZstdInputStreamNoFinalizer(in).setLongMax(MAX_ZSTD_WINDOW_LOG);
            default -> new InflaterInputStream(in);
        };
    }
}
