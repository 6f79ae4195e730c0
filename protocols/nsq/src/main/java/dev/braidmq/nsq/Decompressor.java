package dev.braidmq.nsq;

import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.compression.SnappyFrameDecoder;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Decompresses a client's stream a little at a time, as its commands are handled. A handler in the pipeline would
 * expand all that had arrived at once, and deflate can expand a thousandfold.
 */
sealed interface Decompressor {
    /** Moves some input, decompressed, to a buffer. Returns false if nothing could be done without more. */
    boolean pull(ByteBuf compressed, ByteBuf plain);

    void close();

    private static NsqException malformed(String format) {
        return NsqException.invalid("the " + format + " stream is malformed");
    }

    /** One raw stream, with no zlib header. */
    final class Deflate implements Decompressor {
        private static final int STEP_BYTES = 16 << 10;

        private final Inflater inflater = new Inflater(true);

        @Override
        public boolean pull(ByteBuf compressed, ByteBuf plain) {
            long readBefore = inflater.getBytesRead();
            inflater.setInput(compressed.nioBuffer());
            try {
                int count =
                        inflater.inflate(plain.ensureWritable(STEP_BYTES).nioBuffer(plain.writerIndex(), STEP_BYTES));
                int read = (int) (inflater.getBytesRead() - readBefore);
                plain.writerIndex(plain.writerIndex() + count);
                compressed.skipBytes(read);
                if (count == 0 && inflater.finished() && compressed.isReadable()) {
                    throw malformed("deflate");
                }
                return count > 0 || read > 0;
            } catch (DataFormatException e) {
                throw malformed("deflate");
            }
        }

        @Override
        public void close() {
            inflater.end();
        }
    }

    /** The framed format, with its checksums. */
    final class Snappy implements Decompressor {
        private static final int STEP_BYTES = 4 << 10;

        /** A chunk holds at most 64 KiB, which compressing cannot make larger than this. */
        private static final int MAX_CHUNK_BYTES = 80 << 10;

        private final EmbeddedChannel decoder = new EmbeddedChannel(new SnappyFrameDecoder(true));
        private int bytesWithoutOutput;

        @Override
        public boolean pull(ByteBuf compressed, ByteBuf plain) {
            int count = Math.min(STEP_BYTES, compressed.readableBytes());
            if (count == 0) {
                return false;
            }
            try {
                bytesWithoutOutput += count;
                decoder.writeInbound(compressed.readBytes(count));
            } catch (DecoderException e) {
                throw malformed("snappy");
            }
            for (ByteBuf chunk = decoder.readInbound(); chunk != null; chunk = decoder.readInbound()) {
                bytesWithoutOutput = 0;
                plain.writeBytes(chunk);
                chunk.release();
            }
            if (bytesWithoutOutput > MAX_CHUNK_BYTES + STEP_BYTES) {
                throw malformed("snappy");
            }
            return true;
        }

        /** Closing makes the decoder try what it still holds, and a failure of that no longer matters. */
        @Override
        @SuppressWarnings("FutureReturnValueIgnored")
        public void close() {
            decoder.pipeline().close();
            decoder.runPendingTasks();
            decoder.releaseInbound();
        }
    }
}
