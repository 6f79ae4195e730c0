package dev.braidmq.amqp10.types;

import dev.braidmq.engine.value.Text;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The percent-encoding of names in addresses. */
public final class Percent {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private Percent() {}

    /** Encodes all but the characters that a URI leaves unreserved. */
    public static String encode(String name) {
        StringBuilder out = new StringBuilder();
        for (byte one : Text.encode(name)) {
            if (one > 0 && (Character.isLetterOrDigit(one) || "-._~".indexOf(one) >= 0)) {
                out.append((char) one);
            } else {
                out.append('%').append(HEX.toHexDigits(one));
            }
        }
        return out.toString();
    }

    /** Returns null if a percent sign is not followed by two hexadecimal digits. */
    public static @Nullable String decode(String encoded) {
        if (encoded.indexOf('%') < 0) {
            return encoded;
        }
        byte[] bytes = Text.encode(encoded);
        int size = 0;
        for (int at = 0; at < bytes.length; size++) {
            if (bytes[at] != '%') {
                bytes[size] = bytes[at++];
            } else if (at + 2 < bytes.length
                    && HexFormat.isHexDigit(bytes[at + 1])
                    && HexFormat.isHexDigit(bytes[at + 2])) {
                bytes[size] =
                        (byte) ((HexFormat.fromHexDigit(bytes[at + 1]) << 4) | HexFormat.fromHexDigit(bytes[at + 2]));
                at += 3;
            } else {
                return null;
            }
        }
        return Text.decode(Arrays.copyOf(bytes, size));
    }
}
