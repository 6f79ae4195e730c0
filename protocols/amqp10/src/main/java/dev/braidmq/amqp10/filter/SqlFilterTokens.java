package dev.braidmq.amqp10.filter;

import dev.braidmq.engine.pattern.SqlTokens;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** The tokens of an SQL filter expression. Keywords are in upper case, and a name in brackets comes with its section. */
final class SqlFilterTokens extends SqlTokens {
    private static final int MAX_TOKENS = 200;
    private static final int DELETE = 127;

    private static final Set<String> KEYWORDS =
            Set.of("AND", "OR", "NOT", "LIKE", "IN", "IS", "NULL", "ESCAPE", "TRUE", "FALSE", "UTC");
    private static final Set<String> RESERVED =
            Set.of("EXISTS", "NAN", "INF", "LOWER", "UPPER", "LEFT", "RIGHT", "SUBSTRING", "DATE");

    private static final Pattern BLANK = Pattern.compile("[ \t\n\r\f]++");
    private static final Pattern QUALIFIED_NAME = Pattern.compile("[A-Za-z][A-Za-z_-]*+\\.[A-Za-z]\\w*+");
    private static final Pattern BRACKETED_NAME = Pattern.compile("\\[(?:[^\\[\\]]|\\[\\[|\\]\\])*+\\]");
    private static final Pattern WORD = Pattern.compile("[A-Za-z]\\w*+");
    private static final Pattern BINARY = Pattern.compile("0x(?:[0-9A-F]{2})++");
    private static final Pattern DECIMAL = Pattern.compile("\\d++\\.\\d++(?:E[+-]?\\d++)?");
    private static final Pattern INTEGER = Pattern.compile("\\d++");
    private static final Pattern OPERATOR = Pattern.compile("<>|!=|<=|>=|[=<>(),+*/%-]");

    private int count;

    SqlFilterTokens(String source) {
        super(source, "the SQL expression", BLANK);
        take();
    }

    static boolean isControl(int point) {
        return point < ' ' || point == DELETE;
    }

    @Override
    protected SqlTokens.Kind scan(char first) {
        if (++count > MAX_TOKENS) {
            throw error("it has more than " + MAX_TOKENS + " tokens");
        } else if (first == '\'' || first == '"') {
            return readString();
        } else if (read(QUALIFIED_NAME)) {
            return SqlTokens.Kind.NAME;
        } else if (read(BRACKETED_NAME)) {
            if (text().chars().anyMatch(SqlFilterTokens::isControl)) {
                throw error("a name cannot have a control character");
            }
            return applicationProperty(
                    text().substring(1, text().length() - 1).replace("[[", "[").replace("]]", "]"));
        } else if (read(WORD)) {
            return word();
        } else if (read(BINARY)) {
            return SqlTokens.Kind.BINARY;
        } else if (read(DECIMAL)) {
            return SqlTokens.Kind.DECIMAL;
        } else if (read(INTEGER)) {
            return SqlTokens.Kind.INTEGER;
        } else if (read(OPERATOR)) {
            return SqlTokens.Kind.SYMBOL;
        }
        throw error("no name, value or operator starts with this character");
    }

    private SqlTokens.Kind word() {
        String upper = text().toUpperCase(Locale.ROOT);
        if (KEYWORDS.contains(text())) {
            return SqlTokens.Kind.SYMBOL;
        } else if (KEYWORDS.contains(upper) || RESERVED.contains(upper)) {
            throw error("the word is reserved; write a keyword in upper case, and a name in square brackets");
        }
        return applicationProperty(text());
    }

    private SqlTokens.Kind applicationProperty(String name) {
        setText("a." + name);
        return SqlTokens.Kind.NAME;
    }
}
