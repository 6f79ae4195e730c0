package dev.braidmq.amqp10.filter;

import dev.braidmq.amqp10.message.Field;
import dev.braidmq.engine.pattern.SqlLogic;
import dev.braidmq.engine.pattern.SqlTokens;
import dev.braidmq.engine.value.Text;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads an SQL filter expression, in the subset that RabbitMQ has. A message is taken if it is true, and not if it is unknown.
 *
 * <pre>
 * or         = and { OR and }
 * and        = not { AND not }
 * not        = NOT not | comparison
 * comparison = sum [ ( "=" | "&lt;&gt;" | "!=" | "&lt;" | "&lt;=" | "&gt;" | "&gt;=" ) sum
 *                  | [ NOT ] LIKE string [ ESCAPE string ] | [ NOT ] IN "(" sum { "," sum } ")" ]
 *            | name IS [ NOT ] NULL
 * sum        = product { ( "+" | "-" ) product }
 * product    = unary { ( "*" | "/" | "%" ) unary }
 * unary      = [ "+" | "-" ] ( "(" or ")" | name | string | number | binary | TRUE | FALSE | UTC "(" ")" )
 * </pre>
 */
final class SqlFilter {
    private static final int MAX_LENGTH = 4096;

    /** Each of these may be compared with every character of a property. */
    private static final int MAX_SEARCHED_LENGTH = 256;

    /** A part of an expression, which gives one of the {@link SimpleValues}. */
    private interface Term {
        @Nullable
        Object valueIn(Candidate message);
    }

    private interface Name extends Term {}

    private final SqlFilterTokens tokens;
    private int searchedLength;

    private SqlFilter(String text) {
        tokens = new SqlFilterTokens(text);
    }

    /** Reads one, or throws IllegalArgumentException. */
    static Predicate<Candidate> parse(String text) {
        if (text.codePointCount(0, text.length()) > MAX_LENGTH) {
            throw new IllegalArgumentException("the SQL expression is longer than " + MAX_LENGTH + " characters");
        }
        SqlFilter parser = new SqlFilter(text);
        Term whole = parser.or();
        if (parser.tokens.kind() != SqlTokens.Kind.END) {
            throw parser.tokens.error("expected AND, OR or the end");
        }
        return message -> Boolean.TRUE.equals(whole.valueIn(message));
    }

    private Term or() {
        return junction("OR", () -> junction("AND", this::not));
    }

    private Term junction(String word, Supplier<Term> operand) {
        List<Term> operands = separatedBy(word, operand);
        boolean decisive = word.equals("OR");
        return operands.size() == 1
                ? operands.get(0)
                : message -> SqlLogic.junction(decisive, operands, term -> term.valueIn(message));
    }

    private Term not() {
        return tokens.skip("NOT") ? negatedIf(true, not()) : comparison();
    }

    private Term comparison() {
        Term left = sum();
        if (left instanceof Name && tokens.skip("IS")) {
            boolean not = tokens.skip("NOT");
            tokens.require("NULL");
            return message -> (left.valueIn(message) == null) != not;
        }
        boolean not = tokens.skip("NOT");
        if (tokens.skip("LIKE")) {
            return negatedIf(not, like(left));
        } else if (tokens.skip("IN")) {
            return negatedIf(not, in(left));
        } else if (not) {
            throw tokens.error("expected LIKE or IN");
        }
        BiPredicate<Object, Object> test = comparator();
        if (test == null) {
            return left;
        }
        Term right = sum();
        return message -> {
            Object one = left.valueIn(message);
            Object other = right.valueIn(message);
            return (one == null || other == null) ? null : test.test(one, other);
        };
    }

    private @Nullable BiPredicate<Object, Object> comparator() {
        if (tokens.skip("=")) {
            return SimpleValues::areEqual;
        } else if (tokens.skip("<>") || tokens.skip("!=")) {
            return (one, other) -> !SimpleValues.areEqual(one, other);
        } else if (tokens.skip("<")) {
            return (one, other) -> SimpleValues.areOrdered(one, other, order -> order < 0);
        } else if (tokens.skip("<=")) {
            return (one, other) -> SimpleValues.areOrdered(one, other, order -> order <= 0);
        } else if (tokens.skip(">")) {
            return (one, other) -> SimpleValues.areOrdered(one, other, order -> order > 0);
        } else if (tokens.skip(">=")) {
            return (one, other) -> SimpleValues.areOrdered(one, other, order -> order >= 0);
        }
        return null;
    }

    private Term like(Term subject) {
        String text = string();
        int escape = -1;
        if (tokens.skip("ESCAPE")) {
            int[] points = string().codePoints().toArray();
            if (points.length != 1) {
                throw tokens.error("ESCAPE takes one character");
            }
            escape = points[0];
        }
        LikePattern pattern = new LikePattern(text, escape);
        searchedLength += pattern.searchedLength();
        if (searchedLength > MAX_SEARCHED_LENGTH) {
            throw tokens.error(
                    "its patterns look for more than " + MAX_SEARCHED_LENGTH + " characters between percent signs");
        }
        return message -> subject.valueIn(message) instanceof String value ? pattern.matches(value) : null;
    }

    private Term in(Term subject) {
        tokens.require("(");
        List<Term> choices = separatedBy(",", this::sum);
        tokens.require(")");
        return message -> {
            Object value = subject.valueIn(message);
            return value == null
                    ? null
                    : choices.stream().anyMatch(one -> SimpleValues.areEqual(value, one.valueIn(message)));
        };
    }

    private Term sum() {
        Term term = product();
        while (tokens.at("+") || tokens.at("-")) {
            term = calculation(term, tokens.take(), product());
        }
        return term;
    }

    private Term product() {
        Term term = unary();
        while (tokens.at("*") || tokens.at("/") || tokens.at("%")) {
            term = calculation(term, tokens.take(), unary());
        }
        return term;
    }

    private Term unary() {
        return tokens.at("+") || tokens.at("-")
                ? calculation(constant(BigInteger.ZERO), tokens.take(), primary())
                : primary();
    }

    private Term primary() {
        if (tokens.skip("(")) {
            Term inner = or();
            tokens.require(")");
            return inner;
        } else if (tokens.skip("UTC")) {
            tokens.require("(");
            tokens.require(")");
            return Candidate::nowMillis;
        } else if (tokens.at("TRUE") || tokens.at("FALSE")) {
            return constant(Boolean.valueOf(tokens.take()));
        }
        return switch (tokens.kind()) {
            case NAME -> name(tokens.take());
            case STRING -> constant(tokens.take());
            case INTEGER -> constant(new BigInteger(tokens.take()));
            case DECIMAL -> constant(SimpleValues.finite(Double.parseDouble(tokens.take())));
            case BINARY ->
                constant(Text.decode(HexFormat.of().parseHex(tokens.take().substring("0x".length()))));
            case SYMBOL, END -> throw tokens.error("expected a name or a value");
        };
    }

    private Name name(String qualified) {
        String section = qualified.substring(0, qualified.indexOf('.'));
        String name = qualified.substring(section.length() + 1);
        if (section.equals("a") || section.equals("application_properties")) {
            return message -> message.applicationProperty(name);
        } else if (qualified.equals("h.priority") || qualified.equals("header.priority")) {
            return Candidate::priority;
        }
        for (Field field : Field.ALL) {
            if ((section.equals("p") || section.equals("properties"))
                    && name.equals(field.label().replace('-', '_'))) {
                return message -> message.property(field);
            }
        }
        throw tokens.error(
                "the name before this is not header.priority, a field of the properties or an application property");
    }

    private String string() {
        if (tokens.kind() != SqlTokens.Kind.STRING) {
            throw tokens.error("expected a string in quotes");
        }
        return tokens.take();
    }

    private List<Term> separatedBy(String symbol, Supplier<Term> item) {
        List<Term> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (tokens.skip(symbol));
        return items;
    }

    private static Term calculation(Term left, String operator, Term right) {
        return message -> SimpleValues.calculate(left.valueIn(message), operator.charAt(0), right.valueIn(message));
    }

    private static Term constant(@Nullable Object value) {
        return message -> value;
    }

    private static Term negatedIf(boolean not, Term term) {
        return not ? message -> SqlLogic.not(term.valueIn(message)) : term;
    }
}
