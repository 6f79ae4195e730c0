package dev.braidmq.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.broker.config.Settings;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.server.Server;
import java.io.Console;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a broker is, and who logs in to it. */
public record Endpoint(
        String url, String user, String password, @Nullable Trust trust) {

    /**
     * Goes by the flags, then the variables, and then the settings that {@code braid serve} would have here. The first
     * administrator's password from those is sent only to the broker that they describe.
     */
    static Endpoint find(Shell shell, @Nullable String urlFlag, @Nullable String userFlag, @Nullable String caFlag) {
        String given = urlFlag != null ? urlFlag : shell.variable("BRAID_URL");
        Endpoint found = given == null ? local(Server.SETTINGS.load(Map.of(), shell.variables(), null)) : parse(given);
        String caFile = caFlag != null ? caFlag : shell.variable("BRAID_CA_FILE");
        if (caFlag != null && !found.url.startsWith("https:")) {
            throw new CommandFailure("--ca-file is for HTTPS; pass --url https://HOST:15671 too");
        }
        Trust trust = caFile != null ? new Trust(Path.of(caFile), false) : found.trust;
        String user =
                userFlag != null ? userFlag : Objects.requireNonNullElse(shell.variable("BRAID_USER"), found.user);
        String password = shell.variable("BRAID_PASSWORD");
        if (password == null && user.equals(found.user) && !found.password.isEmpty()) {
            password = found.password;
        }
        return new Endpoint(found.url, user, password != null ? password : ask(shell.console(), user), trust);
    }

    @Override
    public String toString() {
        return url;
    }

    /** Returns where a broker with these settings is reached from its own machine, as a URL has it. */
    public static String localHost(Settings settings) {
        String host = settings.bind().isAnyLocalAddress()
                ? "127.0.0.1"
                : settings.bind().getHostAddress();
        return host.contains(":") ? "[" + host + "]" : host;
    }

    private static Endpoint local(Settings settings) {
        boolean isPlainUsable = settings.port("http").orElse(0) != 0
                && (settings.bind().isLoopbackAddress() || settings.bind().isAnyLocalAddress());
        Path certificate = isPlainUsable || settings.port("https").orElse(0) == 0 ? null : settings.tlsCert();
        String scheme = certificate == null ? "http" : "https";
        int port = settings.port(scheme).orElse(0);
        if (port == 0) {
            throw new CommandFailure("the settings here give no fixed http-port; pass --url with the broker's address");
        }
        return new Endpoint(
                scheme + "://" + localHost(settings) + ":" + port,
                Objects.requireNonNullElse(settings.defaultUser(), "guest"),
                Objects.requireNonNullElse(settings.defaultPass(), "guest"),
                certificate == null ? null : new Trust(certificate, true));
    }

    /** The error never quotes the URL, which may hold a password. */
    private static Endpoint parse(String given) {
        Matcher url = Pattern.compile(
                        "(?:(https?)://|(?!\\w*://))(?:([^:/]*)(?::(.*))?@)?([\\w.-]+|\\[[\\da-fA-F:.]+])(?::(\\d{1,5}))?((?:/[\\w.~-]+)*?)(?:/api)?/*")
                .matcher(given.strip());
        if (!url.matches() || (url.group(5) != null && Integer.parseInt(url.group(5)) > 65_535)) {
            throw new CommandFailure("the broker's URL is not valid; write it as http://HOST:PORT");
        }
        String scheme = Objects.requireNonNullElse(url.group(1), "http");
        String port = url.group(5) != null ? ":" + url.group(5) : scheme.equals("http") ? ":15672" : "";
        String base = scheme + "://" + url.group(4) + port + url.group(6);
        return url.group(2) == null
                ? new Endpoint(base, "guest", "guest", null)
                : new Endpoint(base, decode(url.group(2)), decode(Objects.requireNonNullElse(url.group(3), "")), null);
    }

    /** A percent sign that begins no escape stands for itself. */
    public static String decode(String text) {
        return URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    }

    private static String ask(@Nullable Console console, String user) {
        char[] typed = console == null ? null : console.readPassword("Password for %s: ", Formats.safe(user));
        if (typed == null) {
            throw new CommandFailure("there is no password for user '" + user + "'; set BRAID_PASSWORD");
        }
        return new String(typed);
    }
}
