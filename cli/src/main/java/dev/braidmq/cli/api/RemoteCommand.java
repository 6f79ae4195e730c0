package dev.braidmq.cli.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Progress;
import dev.braidmq.cli.terminal.Shell;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** A command on a running broker: how to reach that, and how to show what it says. */
@SuppressWarnings("NullAway.Init")
public // Picocli sets the fields.
abstract class RemoteCommand implements Callable<Integer> {
    public final Shell shell;

    @Option(
            names = "--vhost",
            paramLabel = "NAME",
            order = 90,
            scope = ScopeType.INHERIT,
            description = "The vhost. Default: BRAID_VHOST, or /, or for a list all.")
    private @Nullable String vhost;

    @Option(names = "--json", order = 91, scope = ScopeType.INHERIT, description = "Print JSON, for scripts.")
    public boolean json;

    @Option(
            names = "--url",
            paramLabel = "URL",
            order = 92,
            scope = ScopeType.INHERIT,
            description = "The broker's HTTP or HTTPS port. Default: BRAID_URL, or the local broker.")
    private @Nullable String url;

    @Option(
            names = "--user",
            paramLabel = "NAME",
            order = 93,
            scope = ScopeType.INHERIT,
            description =
                    "Who logs in. Default: BRAID_USER, or guest. The password is BRAID_PASSWORD, or is asked for.")
    private @Nullable String user;

    @Option(
            names = "--ca-file",
            paramLabel = "PATH",
            order = 94,
            scope = ScopeType.INHERIT,
            description = "A PEM file of the authorities to trust for HTTPS. Default: BRAID_CA_FILE, or Java's own.")
    private @Nullable String caFile;

    @Spec
    private CommandSpec spec;

    private @Nullable Api api;

    public RemoteCommand(Shell shell) {
        this.shell = shell;
    }

    protected abstract void run() throws IOException, InterruptedException;

    @Override
    public final Integer call() throws IOException, InterruptedException {
        run();
        return ExitCode.OK;
    }

    public Api api() {
        if (api == null) {
            api = new Api(Endpoint.find(shell, url, user, caFile));
        }
        return api;
    }

    /** Returns the vhost that was asked for, if any was. */
    public @Nullable String chosenVhost() {
        return vhost != null ? vhost : shell.variable("BRAID_VHOST");
    }

    public String vhost() {
        return Objects.requireNonNullElse(chosenVhost(), "/");
    }

    /** Returns a route with the vhost and some names after it. */
    public String path(String route, String... names) {
        return route + Api.parts(vhost()) + Api.parts(names);
    }

    /** Returns a route for one vhost if one was asked for, and otherwise for all. */
    public String everywhere(String route) {
        return chosenVhost() == null ? route : path(route);
    }

    public PrintWriter out() {
        return spec.commandLine().getOut();
    }

    PrintWriter err() {
        return spec.commandLine().getErr();
    }

    /** Prints a line, which may hold anyone's text. */
    public void say(String line) {
        out().println(Formats.safe(line));
    }

    /** Prints a line for people that is no part of the output. */
    public void remark(String line) {
        err().println(Formats.safe(line));
    }

    /** Escapes keep JSON what it is, since whatever needs one stands within a string. */
    public void print(JsonNode value) {
        value.toPrettyString().lines().forEach(this::say);
    }

    /** Reports an outcome as JSON or as a sentence. */
    public void report(JsonNode outcome, String sentence) {
        if (json) {
            print(outcome);
        } else {
            say(sentence);
        }
    }

    public void reportDone(String sentence) {
        report(Api.object().put("done", true), sentence);
    }

    /** Makes something with a PUT, and says whether it is new. */
    public void create(String what, String path, JsonNode body) {
        boolean isNew = put(path, body);
        report(
                Api.object().put("created", isNew),
                isNew ? "Created " + what + "." : "There is such a " + what + " already.");
    }

    /** Makes or replaces something with a PUT, and says which. */
    public void store(String what, String path, JsonNode body) {
        boolean isNew = put(path, body);
        report(Api.object().put("created", isNew), (isNew ? "Created " : "Updated ") + what + ".");
    }

    private boolean put(String path, JsonNode body) {
        Api.Stored stored = api().put(path, body);
        if (stored.ignored() != null) {
            remark("These settings are kept, but have no effect here: " + stored.ignored() + ".");
        }
        return stored.isNew();
    }

    public void delete(String what, String path) {
        api().send("DELETE", path, null);
        reportDone("Deleted " + what + ".");
    }

    /** Asks a person at a terminal before messages are lost. A script is not asked. */
    public void confirm(Consent consent, Supplier<String> question) {
        Console console = shell.console();
        if (console != null && !consent.given) {
            String answer = console.readLine("%s [y/N] ", Formats.safe(question.get()));
            if (answer == null || !answer.strip().matches("(?i)y(es)?")) {
                throw new CommandFailure("nothing was changed");
            }
        }
    }

    public Progress progress() {
        return new Progress(err(), shell.console() != null);
    }

    public ParameterException mistake(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    /** The flag that answers a question in advance. */
    public static final class Consent {
        @Option(
                names = {"-y", "--yes"},
                description = "Do not ask first.")
        boolean given;
    }
}
