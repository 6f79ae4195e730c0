package dev.braidmq.amqp10.filter;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.amqp10.types.TypeReader;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Date;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.UnsignedByte;
import org.apache.qpid.protonj2.types.UnsignedInteger;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.UnsignedShort;
import org.jspecify.annotations.Nullable;

/**
 * The filters that a consumer asked for. One that cannot be put into effect is refused: the specification would have it left out
 * of the answer, but clients do not look, and would take messages that they did not ask for.
 */
public final class SourceFilters {
    /** A consumer holds its filters in memory. */
    private static final int MAX_BYTES = 32 << 10;

    private static final String STREAM_PREFIX = "rabbitmq:stream-";
    private static final String OFFSET = "x-stream-offset";
    private static final String SQL_NAME = "sql-filter";

    /** The kinds of expression. A set may have one of each, but SQL only alone. */
    private enum Expression {
        PROPERTIES("amqp:properties-filter", 0x173),
        APPLICATION_PROPERTIES("amqp:application-properties-filter", 0x174),
        SQL("amqp:sql-filter", 0x120);

        private final String symbol;
        private final long code;

        Expression(String symbol, long code) {
            this.symbol = symbol;
            this.code = code;
        }

        boolean isNamedBy(Encoded descriptor) {
            return descriptor.is(symbol) || (descriptor.kind() == Kind.ULONG && descriptor.number() == code);
        }
    }

    private final Map<String, Value> arguments = new HashMap<>();
    private final Map<Expression, Predicate<Candidate>> expressions = new EnumMap<>(Expression.class);
    private @Nullable Map<Symbol, Object> inEffect;

    private SourceFilters() {}

    /** Reads the encoded map of a source's filters, if it has any. It throws {@link InvalidInput} unless all can be in effect. */
    public static SourceFilters parse(@Nullable ByteBuffer encoded, int maxDepth) {
        SourceFilters filters = new SourceFilters();
        // The map and the descriptors in it are not the client's nesting.
        Encoded map = encoded == null ? Encoded.NULL : new TypeReader(encoded, maxDepth + 2).next();
        if (map.isNull()) {
            return filters;
        } else if (map.kind() != Kind.MAP || map.raw().remaining() > MAX_BYTES) {
            throw InvalidInput.invalidField("a source's filter must be a map of at most " + MAX_BYTES + " bytes");
        }
        filters.inEffect = filters.addAll(map.items());
        return filters;
    }

    /** Returns the consumer's arguments that say the same in AMQP 0-9-1. */
    public Map<String, Value> arguments() {
        return arguments;
    }

    /** Returns the filters for the broker's attach, or null if the client named none. */
    public @Nullable Map<Symbol, Object> inEffect() {
        return inEffect;
    }

    /** Whether they ask for no less than every message from the first on, which is all that a queue can give. */
    public boolean selectsAll() {
        return expressions.isEmpty()
                && (arguments.isEmpty() || arguments.equals(Map.of(OFFSET, new Value.Chars("first"))));
    }

    /** Whether a message passes the expressions, given the time. */
    public boolean selects(Delivery delivery, long nowMillis) {
        if (expressions.isEmpty()) {
            return true;
        }
        Candidate message = new Candidate(delivery, nowMillis);
        return expressions.values().stream().allMatch(expression -> expression.test(message));
    }

    private Map<Symbol, Object> addAll(List<Encoded> entries) {
        Map<Symbol, Object> taken = new LinkedHashMap<>();
        for (int i = 0; i < entries.size(); i += 2) {
            Encoded name = entries.get(i);
            Encoded filter = entries.get(i + 1);
            if (name.kind() != Kind.SYMBOL) {
                throw InvalidInput.invalidField("a filter's name must be a symbol, not of type "
                        + name.kind().label());
            }
            // Old clients describe none of a stream's.
            Encoded descriptor = filter.kind() == Kind.DESCRIBED ? filter.descriptor() : name;
            Encoded value = filter.undescribed();
            try {
                if (!filter.isNull() && add(name, descriptor, value)) {
                    taken.put(
                            Symbol.valueOf(name.text()),
                            new UnknownDescribedType(objectOf(descriptor), objectOf(value)));
                }
            } catch (IllegalArgumentException invalid) {
                throw InvalidInput.invalidField(describe(name) + " is refused: " + invalid.getMessage());
            }
        }
        return taken;
    }

    /** Puts a filter into effect, unless it asks for nothing. It throws IllegalArgumentException if its value is wrong. */
    private boolean add(Encoded name, Encoded descriptor, Encoded value) {
        if (descriptor.is(STREAM_PREFIX + "offset-spec")) {
            addArgument(OFFSET, offsetOf(value));
        } else if (descriptor.is(STREAM_PREFIX + "filter")) {
            addArgument("x-stream-filter", filterValuesOf(value));
        } else if (descriptor.is(STREAM_PREFIX + "match-unfiltered")) {
            if (value.kind() != Kind.BOOLEAN) {
                throw new IllegalArgumentException("it must be a boolean");
            }
            addArgument("x-stream-match-unfiltered", new Value.Flag(value.isTrue()));
        } else if ((value.kind() == Kind.STRING && value.text().isBlank())
                || (value.kind() == Kind.MAP && value.count() == 0)) {
            return false;
        } else {
            addExpression(name, descriptor, value);
        }
        return true;
    }

    private void addArgument(String name, Value value) {
        if (arguments.put(name, value) != null) {
            throw new IllegalArgumentException("there may be only one of its type");
        }
    }

    private void addExpression(Encoded name, Encoded descriptor, Encoded value) {
        Expression kind = Arrays.stream(Expression.values())
                .filter(one -> one.isNamedBy(descriptor))
                .findAny()
                .orElseThrow(() -> new InvalidInput(
                        InvalidInput.NOT_IMPLEMENTED,
                        "JMS selectors, no-local and other unknown filters are not supported, so " + describe(name)
                                + " is refused; route with an exchange, or read a stream with amqp:sql-filter"));
        if (expressions.containsKey(kind)
                || expressions.containsKey(Expression.SQL)
                || (kind == Expression.SQL && !expressions.isEmpty())) {
            throw new IllegalArgumentException("there may be one expression for each section, or else one in SQL");
        } else if (name.is(SQL_NAME) != (kind == Expression.SQL)
                || (kind == Expression.SQL && value.kind() != Kind.STRING)) {
            throw new IllegalArgumentException(
                    "the filter named " + SQL_NAME + ", and no other, must be a string of SQL");
        }
        expressions.put(
                kind,
                switch (kind) {
                    case PROPERTIES -> PropertyFilter.ofProperties(value);
                    case APPLICATION_PROPERTIES -> PropertyFilter.ofApplicationProperties(value);
                    case SQL -> SqlFilter.parse(value.text());
                });
    }

    private static String describe(Encoded name) {
        return "the filter '" + Text.printable(name.text()) + "'";
    }

    private static Value offsetOf(Encoded spec) {
        if (spec.kind() == Kind.TIMESTAMP) {
            return new Value.Time(spec.number() / 1000);
        } else if (spec.kind().isText()) {
            return new Value.Chars(spec.text());
        } else if (spec.kind().isInteger() && (spec.number() >= 0 || spec.kind() == Kind.ULONG)) {
            return new Value.Whole(spec.number() < 0 ? Long.MAX_VALUE : spec.number());
        }
        throw new IllegalArgumentException("an offset must be a word, a timestamp or a number that is not negative");
    }

    private static Value filterValuesOf(Encoded value) {
        List<Encoded> values = value.kind() == Kind.LIST ? value.items() : List.of(value);
        if (values.stream().anyMatch(one -> one.kind() != Kind.STRING)) {
            throw new IllegalArgumentException("filter values must be a string or a list of strings");
        }
        return new Value.Array(
                values.stream().<Value>map(one -> new Value.Chars(one.text())).toList());
    }

    /** Returns what ProtonJ2 encodes with the same type. Its own decoder would make a timestamp a long. */
    @SuppressWarnings("JavaUtilDate") // It is ProtonJ2's type for a timestamp.
    private static @Nullable Object objectOf(Encoded value) {
        return switch (value.kind()) {
            case NULL -> null;
            case BOOLEAN -> value.isTrue();
            case UBYTE -> UnsignedByte.valueOf((byte) value.number());
            case USHORT -> UnsignedShort.valueOf((short) value.number());
            case UINT -> UnsignedInteger.valueOf(value.number());
            case ULONG -> UnsignedLong.valueOf(value.number());
            case BYTE -> (byte) value.number();
            case SHORT -> (short) value.number();
            case INT -> (int) value.number();
            case LONG -> value.number();
            case FLOAT -> (float) value.real();
            case DOUBLE -> value.real();
            case TIMESTAMP -> new Date(value.number());
            case UUID -> value.uuid();
            case BINARY -> new Binary(value.content());
            case STRING -> new String(value.content(), StandardCharsets.UTF_8);
            case SYMBOL -> Symbol.valueOf(value.text());
            case LIST -> value.items().stream().map(SourceFilters::objectOf).toList();
            case MAP -> {
                Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
                value.forEach((key, item) -> map.put(objectOf(key), objectOf(item)));
                yield map;
            }
            case DECIMAL, CHAR, ARRAY, DESCRIBED ->
                throw new IllegalArgumentException(
                        "no filter takes a value of type " + value.kind().label());
        };
    }
}
