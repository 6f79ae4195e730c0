package dev.braidmq.cli.api;

import dev.braidmq.cli.terminal.Formats;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * Something that holds or takes messages, as people write it.
 *
 * @param names for a channel or group its topic's and its own, and otherwise one
 * @param database a list's, if one was given
 */
public record Address(
        String written,
        String kind,
        List<String> names,
        @Nullable String database) {
    private static final Pattern FORM =
            Pattern.compile("(?s)(?:(exchange|queue|topic|list|undeliverable)|list@(\\d+)|(channel|group)):(.+)");

    /** Reads an argument. */
    public static final class Converter implements ITypeConverter<Address> {
        @Override
        public Address convert(String text) {
            Matcher form = FORM.matcher(text.equals("undeliverable") ? "undeliverable:all" : text);
            if (!form.matches()) {
                throw new TypeConversionException(
                        "'" + text + "' does not say what it is; write queue:NAME, topic:NAME,"
                                + " exchange:NAME, list:NAME, channel:TOPIC/NAME, group:TOPIC/NAME or undeliverable");
            }
            String name = form.group(4);
            if (form.group(3) == null) {
                return new Address(
                        text, Objects.requireNonNullElse(form.group(1), "list"), List.of(name), form.group(2));
            }
            int slash = name.lastIndexOf('/');
            if (slash < 1 || slash == name.length() - 1) {
                throw new TypeConversionException(
                        "'" + text + "' lacks a topic or a name; write " + form.group(3) + ":TOPIC/NAME");
            }
            return new Address(text, form.group(3), List.of(name.substring(0, slash), name.substring(slash + 1)), null);
        }
    }

    /** Returns the route of an action, and refuses unless this is of one of the kinds that it works on. */
    public String route(RemoteCommand command, String action, String... kinds) {
        if (!Arrays.asList(kinds).contains(kind)) {
            throw command.mistake("this does not work on " + written + "; name a " + Formats.either(List.of(kinds)));
        }
        return Api.with(
                command.path(Api.OWN + "/" + kind + "s", names.toArray(String[]::new)) + action, "db", database);
    }

    @Override
    public String toString() {
        return written;
    }
}
