package dev.braidmq.cli.terminal;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Rows in aligned columns, with no lines between them, so that grep and awk can read it too. */
public final class Table {
    private final List<Column> columns;
    private final List<List<String>> rows = new ArrayList<>();

    public Table(List<Column> columns) {
        this.columns = columns;
    }

    public static void print(PrintWriter out, Iterable<JsonNode> rows, Column... columns) {
        Table table = new Table(List.of(columns));
        rows.forEach(table::add);
        if (!table.isEmpty()) {
            out.println();
            table.print(out);
        }
    }

    /** Prints names and values, given in turn, one pair to a line. A pair with no value is left out. */
    public static void printFacts(PrintWriter out, String... pairs) {
        int width = IntStream.range(0, pairs.length / 2)
                .map(at -> pairs[2 * at].length())
                .max()
                .orElse(0);
        for (int at = 0; at < pairs.length; at += 2) {
            if (!pairs[at + 1].isEmpty()) {
                out.println(pairs[at] + " ".repeat(width + 2 - pairs[at].length()) + Formats.safe(pairs[at + 1]));
            }
        }
    }

    public void add(JsonNode row) {
        rows.add(columns.stream()
                .map(column -> Formats.safe(column.cell().apply(row)))
                .toList());
    }

    public boolean isEmpty() {
        return rows.isEmpty();
    }

    public void print(PrintWriter out) {
        int[] widths = IntStream.range(0, columns.size()).map(this::widthOf).toArray();
        out.println(line(columns.stream().map(Column::heading).toList(), widths));
        rows.forEach(row -> out.println(line(row, widths)));
    }

    /** Returns 0 for a column that is left out. */
    private int widthOf(int index) {
        Column column = columns.get(index);
        if (rows.stream().allMatch(row -> row.get(index).equals(column.usual()))) {
            return 0;
        }
        return Math.max(
                column.heading().length(),
                rows.stream()
                        .mapToInt(row -> Formats.width(row.get(index)))
                        .max()
                        .orElse(0));
    }

    private String line(List<String> cells, int[] widths) {
        StringBuilder line = new StringBuilder();
        for (int index = 0; index < widths.length; index++) {
            if (widths[index] > 0) {
                String padding = " ".repeat(widths[index] - Formats.width(cells.get(index)));
                line.append(columns.get(index).isNumber() ? padding + cells.get(index) : cells.get(index) + padding)
                        .append("  ");
            }
        }
        return line.toString().stripTrailing();
    }
}
