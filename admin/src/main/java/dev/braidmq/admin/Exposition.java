package dev.braidmq.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.admin.routing.Document;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.engine.value.Text;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Prometheus's text format, in which all the samples of one metric stand together. */
final class Exposition {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final Consumer<String> text;
    private final BiConsumer<Roster<String>, Boolean> rows;
    private String name = "";

    Exposition(Document document) {
        this.text = document::text;
        this.rows = (lines, exactAges) -> document.rows(lines.map(line -> line.getBytes(UTF_8)), "", exactAges);
    }

    /** Makes one that is written at once, and so is for few samples. */
    Exposition(StringBuilder out) {
        this.text = out::append;
        this.rows = (lines, exactAges) -> IntStream.range(0, lines.size())
                .mapToObj(lines::view)
                .filter(Objects::nonNull)
                .forEach(out::append);
    }

    /** Returns a whole gauge that has one sample. */
    static String gauge(String metric, String help, long value) {
        return head(metric, "gauge", help) + line(metric, (double) value);
    }

    /** Begins a metric, which is a counter if its name ends as counters' do. */
    Exposition metric(String metric, String help) {
        return metric(metric, metric.endsWith("_total") ? "counter" : "gauge", help);
    }

    Exposition metric(String metric, String type, String help) {
        name = metric;
        text.accept(head(metric, type, help));
        return this;
    }

    /** Adds a sample. The labels are names and values in turn. */
    void sample(Number value, String... labels) {
        text.accept(line(name, value.doubleValue(), labels));
    }

    void suffixed(String suffix, Number value, String... labels) {
        text.accept(line(name + suffix, value.doubleValue(), labels));
    }

    /** Adds a sample for each thing. */
    <T> void samples(Roster<T> things, Function<T, String[]> labels, ToDoubleFunction<T> value) {
        String metric = name;
        rows.accept(
                things.map(thing -> line(metric, value.applyAsDouble(thing), labels.apply(thing))),
                metric.endsWith("_age_seconds"));
    }

    private static String head(String metric, String type, String help) {
        return "# HELP " + metric + " " + help + "\n# TYPE " + metric + " " + type + "\n";
    }

    private static String line(String metric, double value, String... labels) {
        StringBuilder line = new StringBuilder(metric);
        for (int at = 0; at < labels.length; at += 2) {
            line.append(at == 0 ? '{' : ',').append(labels[at]).append("=\"");
            line.append(Text.printable(labels[at + 1]).replace("\\", "\\\\").replace("\"", "\\\""))
                    .append('"');
        }
        line.append(labels.length == 0 ? " " : "} ");
        return line.append(value == (long) value ? Long.toString((long) value) : Double.toString(value))
                .append('\n')
                .toString();
    }
}
