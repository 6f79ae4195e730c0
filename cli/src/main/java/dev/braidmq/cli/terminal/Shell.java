package dev.braidmq.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a command runs, beyond its arguments and its output.
 *
 * @param console the terminal, if a person is at one
 */
public record Shell(
        Map<String, String> variables,
        InputStream in,
        @Nullable Console console) {

    public static Shell ofProcess() {
        return new Shell(System.getenv(), System.in, terminal());
    }

    /** Returns a variable's value. An empty one counts as unset. */
    public @Nullable String variable(String name) {
        String value = variables.get(name);
        return value == null || value.isEmpty() ? null : value;
    }

    /** Asks for a secret without showing it, or else takes the first line of the input. */
    public String readSecret(String prompt) throws IOException {
        char[] typed = console == null ? null : console.readPassword("%s: ", Formats.safe(prompt));
        String secret = console != null
                ? (typed == null ? null : new String(typed))
                : new BufferedReader(new InputStreamReader(in, UTF_8)).readLine();
        if (secret == null || secret.isEmpty()) {
            throw new CommandFailure(
                    "nothing was given as " + prompt.substring(0, 1).toLowerCase(Locale.ROOT) + prompt.substring(1)
                            + "; type it, or pipe it in as one line");
        }
        return secret;
    }

    /** Some JDKs after 21 have a console even when the output is a pipe, and say so by a method that 17 lacks. */
    @SuppressWarnings("SystemConsoleNull")
    private static @Nullable Console terminal() {
        Console console = System.console();
        try {
            return console == null
                            || (boolean) Console.class.getMethod("isTerminal").invoke(console)
                    ? console
                    : null;
        } catch (ReflectiveOperationException olderJdk) {
            return console;
        }
    }
}
