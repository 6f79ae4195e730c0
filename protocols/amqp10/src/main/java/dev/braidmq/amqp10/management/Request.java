package dev.braidmq.amqp10.management;

import dev.braidmq.amqp10.message.Field;
import dev.braidmq.amqp10.message.Section;
import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.amqp10.types.Percent;
import dev.braidmq.amqp10.types.TypeReader;
import dev.braidmq.amqp10.types.TypeWriter;
import dev.braidmq.amqp10.types.TypedValues;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A request, whose body is a view of the bytes that it came in.
 *
 * @param id a copy of its encoded message-id
 * @param target its path and query, still percent-encoded
 */
record Request(ByteBuffer id, String method, String target, Encoded body) {
    private static final int MAX_NAME_BYTES = 255;

    /** Reads a message, or throws {@link InvalidInput}. */
    static Request read(ByteBuffer message, int maxDepth) {
        Encoded properties = Encoded.NULL;
        Encoded body = Encoded.NULL;
        // Arguments lie in a map in a section.
        for (TypeReader in = new TypeReader(message, maxDepth + 2); in.hasNext(); ) {
            Encoded section = in.next();
            Section type = Section.of(section.descriptor());
            if (type == Section.PROPERTIES) {
                properties = section.undescribed();
            } else if (type == Section.AMQP_VALUE) {
                body = section.undescribed();
            }
        }
        String method = Field.SUBJECT.in(properties).textOrNull();
        String target = Field.TO.in(properties).textOrNull();
        if (method == null || target == null || !Field.REPLY_TO.in(properties).is("$me")) {
            throw InvalidInput.invalidField(
                    "a management request needs its method as the subject, its path as 'to', and '$me' as reply-to");
        }
        return new Request(
                new TypeWriter().raw(Field.MESSAGE_ID.in(properties).raw()).written(), method, target, body);
    }

    /** Returns the segments of its path, still percent-encoded. The first is empty if the path is absolute. */
    List<String> path() {
        return List.of(target.split("\\?", 2)[0].split("/", -1));
    }

    /** Returns the name that its query gives for a parameter, if any. */
    @Nullable
    String parameter(String name) {
        for (String pair : target.substring(target.indexOf('?') + 1).split("&", -1)) {
            if (pair.startsWith(name + "=")) {
                return decode(pair.substring(name.length() + 1).replace('+', ' '));
            }
        }
        return null;
    }

    /** Refuses a body that is not a map with some of the given keys. */
    void requireFields(String subject, Set<String> known) {
        if (body.kind() != Kind.MAP) {
            throw Failure.badRequest("the body must be a map that describes the " + subject);
        }
        body.forEach((key, value) -> {
            if (!key.kind().isText() || !known.contains(key.text())) {
                throw Failure.badRequest("bad " + subject + " property '" + key.textOrNull() + "'; there are only "
                        + new TreeSet<>(known));
            }
        });
    }

    boolean flag(String field, boolean absent) {
        Encoded value = typed(field, Kind.BOOLEAN);
        return value == null ? absent : value.isTrue();
    }

    /** Returns a field that is a name or a key, if it is there. */
    @Nullable
    String name(String field) {
        Encoded value = typed(field, Kind.STRING);
        return value == null ? null : requireShort(value.text());
    }

    Map<String, Value> arguments() {
        Encoded map = Objects.requireNonNullElse(typed("arguments", Kind.MAP), Encoded.NULL);
        map.forEach((key, value) -> {
            if (!key.kind().isText() || TypedValues.read(value) == null) {
                throw Failure.badRequest(
                        "unsupported argument: each needs a name, and a value that is no decimal, char or described type");
            }
            requireShort(key.text());
        });
        return Collections.unmodifiableMap(TypedValues.readPlainFields(map));
    }

    /** Decodes a name or key in a path or query. */
    static String decode(String encoded) {
        String name = Percent.decode(encoded);
        if (name == null) {
            throw Failure.badRequest("a percent sign in a path or query must be followed by two hexadecimal digits");
        }
        return requireShort(name);
    }

    static void requireOneLine(String name) {
        if (name.indexOf('\n') >= 0 || name.indexOf('\r') >= 0) {
            throw Failure.badRequest(
                    "Bad name '" + Text.printable(name) + "': line feed and carriage return characters not allowed");
        }
    }

    static void requireUnreserved(String name, String described) {
        if (name.startsWith(Names.RESERVED_PREFIX)) {
            throw new Failure(
                    Failure.FORBIDDEN, described + " starts with reserved prefix '" + Names.RESERVED_PREFIX + "'");
        }
    }

    static void requireNotDefault(String exchange) {
        if (exchange.isEmpty()) {
            throw new Failure(Failure.FORBIDDEN, "operation not permitted on the default exchange");
        }
    }

    /** AMQP 0-9-1 could not name what had a longer one. */
    private static String requireShort(String name) {
        if (Text.encode(name).length > MAX_NAME_BYTES) {
            throw Failure.badRequest("a name or a key may have at most " + MAX_NAME_BYTES + " bytes");
        }
        return name;
    }

    private @Nullable Encoded typed(String field, Kind kind) {
        Encoded value = body.get(field);
        if (!value.isNull() && value.kind() != kind) {
            throw Failure.badRequest("'" + field + "' must be of type " + kind.label() + ", not "
                    + value.kind().label());
        }
        return value.isNull() ? null : value;
    }
}
