package dev.braidmq.admin.routing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.value.Roster;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Answers with a list that is filtered, sorted and paged by RabbitMQ's parameters. It keeps a sort key for each row
 * while it sorts, and then only an index, and builds each row as the socket takes it.
 */
public final class Lists {
    private static final int DEFAULT_PAGE_SIZE = 100;
    private static final int MAX_PAGE_SIZE = 1000;
    private static final int SORTS_AT_ONCE = 2;

    /** A list this short is sorted without waiting its turn. */
    private static final int SHORT = 256;

    private record Key(double number, String text, String vhost, String name, int index) {
        static final Comparator<Key> BY_FIELD =
                Comparator.comparingDouble(Key::number).thenComparing(Key::text);
        static final Comparator<Key> BY_NAME =
                Comparator.comparing(Key::vhost).thenComparing(Key::name).thenComparingInt(Key::index);
    }

    private final AdminContext context;
    private final ConcurrencyLimit sorts;

    public Lists(AdminContext context) {
        this.context = context;
        this.sorts = new ConcurrencyLimit(context, SORTS_AT_ONCE);
    }

    /** Answers with rows that are all at hand. Each is named by a field, and may have a vhost. */
    public CompletableFuture<Response> answer(Request request, List<ObjectNode> rows, String nameField) {
        return answer(
                request,
                Roster.of(
                        rows,
                        row -> row.path("vhost").asText(),
                        row -> row.path(nameField).asText(),
                        row -> row));
    }

    /** Answers with a plain array or, if the request has a {@code page}, an object with counts and {@code items}. */
    public CompletableFuture<Response> answer(Request request, Roster<ObjectNode> rows) {
        Form query = request.query();
        long page = query.whole("page", 1, Integer.MAX_VALUE, 0);
        long pageSize = query.whole("page_size", 1, MAX_PAGE_SIZE, DEFAULT_PAGE_SIZE);
        List<String> columns = query.words("columns");
        Predicate<String> named = nameFilter(query);
        Supplier<CompletableFuture<int[]>> sort = () -> sort(rows, named, query);
        return (rows.size() <= SHORT ? sort.get() : sorts.run(sort)).thenApply(order -> {
            int from = (int) Math.min(order.length, page == 0 ? 0 : (page - 1) * pageSize);
            int to = (int) Math.min(order.length, page == 0 ? order.length : from + pageSize);
            Roster<ObjectNode> items =
                    rows.select(Arrays.copyOfRange(order, from, to)).map(row -> only(columns, row));
            Document body = new Document(context);
            if (page == 0) {
                return body.array(items).asJson();
            }
            ObjectNode counts = Json.object()
                    .put("total_count", rows.size())
                    .put("filtered_count", order.length)
                    .put("page", page)
                    .put("page_size", pageSize)
                    .put("page_count", (order.length + pageSize - 1) / pageSize);
            return body.text("{\"items\":")
                    .array(items)
                    .text(() -> ","
                            + counts.put("item_count", body.rowCount())
                                    .toString()
                                    .substring(1))
                    .asJson();
        });
    }

    /** Rows are built only for what passes the filter, and only if their order depends on more than their names. */
    private CompletableFuture<int[]> sort(Roster<ObjectNode> rows, Predicate<String> named, Form query) {
        String field = query.text("sort", "");
        String pointer = "/" + field.replace('.', '/');
        Comparator<Key> order = field.isEmpty() ? Key.BY_NAME : Key.BY_FIELD;
        TreeSet<Key> keys = new TreeSet<>(
                (query.flag("sort_reverse", false) ? order.reversed() : order).thenComparing(Key.BY_NAME));
        Roster<Key> keyed = rows.indexes().map(index -> {
            String name = rows.name(index);
            if (!named.test(name)) {
                return null;
            }
            if (field.isEmpty() || field.equals("name")) {
                return new Key(0, field.isEmpty() ? "" : name, rows.vhost(index), name, index);
            }
            ObjectNode row = rows.view(index);
            return row == null ? null : keyOf(row.at(pointer), rows.vhost(index), name, index);
        });
        return RosterScan.each(context, keyed, (index, key) -> keys.add(key))
                .thenApply(scanned -> keys.stream().mapToInt(Key::index).toArray());
    }

    private static Key keyOf(JsonNode value, String vhost, String name, int index) {
        return new Key(value.doubleValue(), value.isNumber() ? "" : value.asText(), vhost, name, index);
    }

    private static Predicate<String> nameFilter(Form query) {
        String wanted = query.text("name", "");
        if (query.flag("use_regex", false)) {
            return NamePattern.caseless(wanted)::matches;
        }
        String lower = wanted.toLowerCase(Locale.ROOT);
        return name -> lower.isEmpty() || name.toLowerCase(Locale.ROOT).contains(lower);
    }

    /** Keeps some fields of a row, or all if none is named. A dot leads into an object. */
    private static ObjectNode only(List<String> columns, ObjectNode row) {
        if (columns.isEmpty()) {
            return row;
        }
        ObjectNode kept = Json.object();
        for (String column : columns) {
            String[] steps = column.split("\\.", 2);
            JsonNode value = row.get(steps[0]);
            if (value != null && steps.length == 1) {
                kept.set(column, value);
            } else if (value instanceof ObjectNode inner && !kept.has(steps[0])) {
                String prefix = steps[0] + ".";
                List<String> within = columns.stream()
                        .filter(other -> other.startsWith(prefix))
                        .map(other -> other.substring(prefix.length()))
                        .toList();
                kept.set(steps[0], only(within, inner));
            }
        }
        return kept;
    }
}
