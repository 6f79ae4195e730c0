package dev.braidmq.redis.wire;

import dev.braidmq.engine.value.Text;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Builds one reply at a time, apart from any socket, so that a command that fails or must wait can take it back.
 *
 * <pre>
 * +text  -text  :integer  ,double  #t  _        a line, ended by CR LF
 * $length  =length                              a line, the bytes, CR LF
 * *count  ~count  &gt;count  %pairs                a line, then the elements
 * </pre>
 */
public final class RespReply implements Reply {
    private static final int KEPT_BYTES = 64 << 10;

    /** A type, a sign, 19 digits, CR and LF. */
    private static final int MAX_HEADER_BYTES = 23;

    /** The reply has outgrown its limit. */
    public static final class TooLarge extends UnforeseenException {
        private TooLarge(int limitBytes) {
            super("ERR the reply would be larger than the " + limitBytes + " bytes that it may have;"
                    + " ask for less at a time");
        }
    }

    private final byte[] kept = new byte[KEPT_BYTES];
    private byte[] bytes = kept;
    private int size;
    private int version = 2;
    private int limitBytes;

    /** Begins a reply, and drops any that was not taken. */
    public RespReply begin(int protocolVersion, int maxBytes) {
        clear();
        version = protocolVersion;
        limitBytes = maxBytes;
        return this;
    }

    public void setVersion(int protocolVersion) {
        version = protocolVersion;
    }

    public void setLimit(int maxBytes) {
        limitBytes = maxBytes;
    }

    public int limitBytes() {
        return limitBytes;
    }

    public int size() {
        return size;
    }

    /** Whether the whole reply is an error. */
    public boolean isError() {
        return size > 0 && bytes[0] == '-';
    }

    /** Returns enough of that error to hold its code. */
    public String errorStart() {
        return new String(bytes, 1, Math.min(size - 1, 64), StandardCharsets.ISO_8859_1);
    }

    /** Takes back all that was written since the reply had this size. */
    public void truncate(int earlierSize) {
        size = earlierSize;
    }

    /** Moves the reply to a buffer with room for it. */
    public void moveTo(ByteBuf out) {
        out.writeBytes(bytes, 0, size);
        clear();
    }

    /** Returns the reply so far, valid until it is next changed. */
    public ByteBuffer view() {
        return ByteBuffer.wrap(bytes, 0, size);
    }

    /** Drops the reply, and the memory that a large one took. */
    public void clear() {
        bytes = kept;
        size = 0;
    }

    @Override
    public int version() {
        return version;
    }

    @Override
    public void ok() {
        reserve(5);
        bytes[size++] = '+';
        bytes[size++] = 'O';
        bytes[size++] = 'K';
        endLine();
    }

    @Override
    public void status(String text) {
        byte[] line = oneLine(text);
        reserve(line.length + 3);
        line('+', line);
    }

    /** It is exempt from the limit, so that reaching the limit can be reported. */
    @Override
    public void error(String text) {
        byte[] line = oneLine(text);
        grow(line.length + 3);
        line('-', line);
    }

    @Override
    public void integer(long value) {
        header(':', value);
    }

    @Override
    public void bulk(byte[] value) {
        blob('$', value);
    }

    @Override
    public void decimal(double value) {
        byte[] digits = Numbers.format(value);
        if (version == 2) {
            bulk(digits);
        } else {
            reserve(digits.length + 3);
            line(',', digits);
        }
    }

    @Override
    public void nil() {
        nil('$');
    }

    @Override
    public void nilArray() {
        nil('*');
    }

    @Override
    public void array(int length) {
        header('*', length);
    }

    @Override
    public void map(int pairs) {
        header(version == 2 ? '*' : '%', version == 2 ? 2L * pairs : pairs);
    }

    @Override
    public void set(int length) {
        header(version == 2 ? '*' : '~', length);
    }

    @Override
    public void push(int length) {
        header(version == 2 ? '*' : '>', length);
    }

    @Override
    public void verbatim(String text) {
        if (version == 2) {
            bulk(text);
        } else {
            blob('=', Text.encode("txt:" + text));
        }
    }

    @Override
    public void bool(boolean value) {
        if (version == 2) {
            flag(value);
        } else {
            reserve(4);
            bytes[size++] = '#';
            bytes[size++] = (byte) (value ? 't' : 'f');
            endLine();
        }
    }

    private void nil(char oldType) {
        if (version == 2) {
            header(oldType, -1);
        } else {
            reserve(3);
            bytes[size++] = '_';
            endLine();
        }
    }

    private void blob(char type, byte[] value) {
        reserve(MAX_HEADER_BYTES + value.length + 2);
        header(type, value.length);
        System.arraycopy(value, 0, bytes, size, value.length);
        size += value.length;
        endLine();
    }

    private void header(char type, long value) {
        reserve(MAX_HEADER_BYTES);
        bytes[size++] = (byte) type;
        size = Numbers.write(value, bytes, size);
        endLine();
    }

    private void line(char type, byte[] text) {
        bytes[size++] = (byte) type;
        System.arraycopy(text, 0, bytes, size, text.length);
        size += text.length;
        endLine();
    }

    private void endLine() {
        bytes[size++] = '\r';
        bytes[size++] = '\n';
    }

    private void reserve(int more) {
        if (more > limitBytes - size) {
            throw new TooLarge(limitBytes);
        }
        grow(more);
    }

    private void grow(int more) {
        if (more > bytes.length - size) {
            long doubled = Math.min(2L * bytes.length, limitBytes + (long) bytes.length / 8);
            bytes = Arrays.copyOf(bytes, (int) Math.max(doubled, (long) size + more + KEPT_BYTES));
        }
    }

    /** A line may quote what a client sent, which must not be able to end it. */
    private static byte[] oneLine(String text) {
        return Text.encode(text.replace('\r', ' ').replace('\n', ' '));
    }
}
