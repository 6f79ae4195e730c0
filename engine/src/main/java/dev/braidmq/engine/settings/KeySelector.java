package dev.braidmq.engine.settings;

import com.fasterxml.jackson.core.JsonPointer;
import dev.braidmq.engine.message.BodyReader;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.JsonScalars;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says which part of a message is its key, whatever protocol sent it. A key is the text of a scalar, so 5 and "5" are one
 * key. A value that is missing, empty, null, a table or an array is no key.
 */
public final class KeySelector {
    /** A key that would have this many bytes or more becomes its start and its digest, which have just this many. */
    public static final int MAX_KEY_BYTES = 128;

    public static final KeySelector ROUTING_KEY = new KeySelector(Kind.ROUTING_KEY, "");
    public static final KeySelector MESSAGE_ID = new KeySelector(Kind.MESSAGE_ID, "");

    /** What a user may write, for error messages. */
    static final String FORMS =
            "routing-key, message-id, group-id, header:NAME or json:POINTER (such as json:/customer/id)";

    private static final int MAX_ARGUMENT_BYTES = 255;
    private static final Pattern BAD_ESCAPE = Pattern.compile("~(?![01])");

    private enum Kind {
        ROUTING_KEY("routing-key"),
        MESSAGE_ID("message-id"),
        GROUP_ID("group-id"),
        HEADER("header:"),
        JSON("json:");

        final String prefix;

        Kind(String prefix) {
            this.prefix = prefix;
        }
    }

    private final Kind kind;
    private final String argument;
    private final @Nullable JsonPointer pointer;

    private KeySelector(Kind kind, String argument) {
        this.kind = kind;
        this.argument = argument;
        this.pointer = kind == Kind.JSON ? JsonPointer.compile(argument) : null;
    }

    public static KeySelector header(String name) {
        return parse(Kind.HEADER.prefix + name);
    }

    /** Reads one as users write it, or throws IllegalArgumentException. */
    public static KeySelector parse(String text) {
        KeySelector selector = tryParse(text);
        if (selector == null) {
            throw new IllegalArgumentException("'" + Text.printable(text) + "' names no key; give " + FORMS);
        }
        return selector;
    }

    static @Nullable KeySelector tryParse(String text) {
        for (Kind kind : Kind.values()) {
            if (text.startsWith(kind.prefix)) {
                String argument = text.substring(kind.prefix.length());
                boolean isValid = switch (kind) {
                    case ROUTING_KEY, MESSAGE_ID, GROUP_ID -> argument.isEmpty();
                    case HEADER -> !argument.isEmpty();
                    case JSON ->
                        (argument.isEmpty() || argument.startsWith("/"))
                                && !BAD_ESCAPE.matcher(argument).find();
                };
                return isValid && Text.encode(argument).length <= MAX_ARGUMENT_BYTES
                        ? new KeySelector(kind, argument)
                        : null;
            }
        }
        return null;
    }

    public boolean needsBody() {
        return pointer != null;
    }

    /** Returns a message's key, for a selector that does not need the body. */
    public byte @Nullable [] keyOf(Envelope envelope, Dialect dialect) {
        return keyOf(
                switch (kind) {
                    case ROUTING_KEY -> envelope.routingKey();
                    case MESSAGE_ID -> textOf(dialect.property(envelope, Dialect.MESSAGE_ID));
                    case GROUP_ID -> textOf(dialect.property(envelope, Dialect.GROUP_ID));
                    case HEADER -> textOf(dialect.header(envelope, argument));
                    case JSON -> throw new IllegalStateException(this + " needs a message's body");
                });
    }

    /** Returns a message's key. It blocks for any part of the body that it needs and that is not in memory. */
    public byte @Nullable [] keyOf(Message message, BodyReader bodies) throws IOException {
        return pointer == null
                ? keyOf(message.envelope(), bodies.dialectOf(message))
                : keyOf(JsonScalars.find(pointer, bodies.plainParts(message)));
    }

    /** Whether all that a message's key needs is in memory. If not, it is loaded, and the reader's callback will run. */
    public boolean canRead(Message message, BodyReader bodies) {
        return pointer == null || bodies.hasLoaded(message);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeySelector that && kind == that.kind && argument.equals(that.argument);
    }

    @Override
    public int hashCode() {
        return 31 * kind.prefix.hashCode() + argument.hashCode();
    }

    /** Returns it as users write it. */
    @Override
    public String toString() {
        return kind.prefix + argument;
    }

    private static @Nullable String textOf(@Nullable Value value) {
        return value == null
                        || value instanceof Value.Nothing
                        || value instanceof Value.Table
                        || value instanceof Value.Array
                ? null
                : value.show();
    }

    /** Returns the key that a text makes, which is shortened if it is long. */
    public static byte @Nullable [] keyOf(@Nullable String text) {
        if (text == null || text.isEmpty()) {
            return null;
        }
        byte[] key = Text.encode(text);
        return key.length < MAX_KEY_BYTES ? key : shortened(key);
    }

    private static byte[] shortened(byte[] key) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(key);
            byte[] end = ("..." + Base64.getUrlEncoder().withoutPadding().encodeToString(digest))
                    .getBytes(StandardCharsets.US_ASCII);
            byte[] result = Arrays.copyOf(key, MAX_KEY_BYTES);
            System.arraycopy(end, 0, result, MAX_KEY_BYTES - end.length, end.length);
            return result;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
