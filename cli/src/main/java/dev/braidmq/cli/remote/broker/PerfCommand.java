package dev.braidmq.cli.remote.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.Endpoint;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.api.Trust;
import dev.braidmq.cli.client.Login;
import dev.braidmq.cli.perf.Load;
import dev.braidmq.cli.perf.Workload;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.server.Server;
import java.io.EOFException;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "perf",
        description = {
            "Measure the AMQP rate of Braid, or of another broker.",
            "Messages are persistent, and count once they are both confirmed and received. They go through an exchange"
                    + " and queues of the run's own, which are deleted afterwards."
        })
public final class PerfCommand implements Callable<Integer> {
    private static final Pattern URI = Pattern.compile(
            "(?:amqps?://|(?!\\w*://))(?:([^:/]*)(?::(.*))?@)?([\\w.-]+|\\[[\\da-fA-F:.]+])(?::(\\d{1,5}))?(?:/([^/]*))?");
    private static final int USUAL_PORT = 5672;
    private static final int USUAL_TLS_PORT = 5671;
    private static final long USUAL_IN_FLIGHT = 10_000;
    private static final long USUAL_IN_FLIGHT_BYTES = 8 << 20;
    private static final long MAX_BUFFER_BYTES = 1 << 30;
    private static final Duration TICK = Duration.ofSeconds(1);

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "URI",
            description =
                    "amqp://USER:PASSWORD@HOST:PORT/VHOST, or amqps:// for TLS. The default is the broker on this machine.")
    private @Nullable String uri;

    @Option(
            names = "--ca-file",
            paramLabel = "PATH",
            description = "A PEM file of the authorities to trust for amqps://.")
    private @Nullable String caFile;

    @Option(names = "--size", paramLabel = "SIZE", converter = Parsers.Size.class, description = "Of a body: 16 bytes.")
    private long bodyBytes = 16;

    @Option(names = "--time", paramLabel = "TIME", converter = Parsers.Millis.class, description = "To measure: 10s.")
    private long millis = 10_000;

    @Option(
            names = "--warm-up",
            paramLabel = "TIME",
            converter = Parsers.Millis.class,
            description = "Before that: 5s.")
    private long warmUpMillis = 5000;

    @Option(names = "--exchange", paramLabel = "TYPE", description = "direct (the default), fanout or topic.")
    private Workload.Exchange exchange = Workload.Exchange.DIRECT;

    @Option(names = "--queues", paramLabel = "N", converter = Parsers.Count.class, description = "How many: 1.")
    private long queues = 1;

    @Option(names = "--quorum", description = "Declare quorum queues, which RabbitMQ syncs before it confirms.")
    private boolean quorum;

    @Option(
            names = "--bindings",
            paramLabel = "N",
            converter = Parsers.Count.class,
            description = "How many keys messages take in turn, each bound to one queue: at least one for each queue.")
    private long bindings = 1;

    @Option(
            names = "--connections",
            paramLabel = "N",
            converter = Parsers.Count.class,
            description = "How many publish: 1. As many again consume.")
    private long connections = 1;

    @Option(
            names = "--in-flight",
            paramLabel = "N",
            converter = Parsers.Count.class,
            description = "The most messages on their way: 10,000 deliveries or 8 MiB, and at least 2.")
    private @Nullable Long inFlight;

    @Option(names = "--json", description = "Print only the result, as JSON.")
    private boolean json;

    private final Shell shell;

    public PerfCommand(Shell shell) {
        this.shell = shell;
    }

    @Override
    public Integer call() {
        Workload workload = workload();
        Matcher given = URI.matcher(uri == null ? localUri() : uri.strip());
        boolean isTls = uri != null && uri.strip().startsWith("amqps://");
        int usualPort = isTls ? USUAL_TLS_PORT : USUAL_PORT;
        int port = !given.matches() ? -1 : given.group(4) == null ? usualPort : Integer.parseInt(given.group(4));
        if (port < 1 || port > 65_535) {
            // It may hold a password, and so is not quoted.
            throw new TypeConversionException("the broker's URI is not valid; write it as amqp://HOST:PORT");
        }
        if (caFile != null && !isTls) {
            throw new TypeConversionException("--ca-file is for TLS; name the broker as amqps://HOST:PORT");
        }
        Login login = login(given);
        try (Load load =
                new Load(new InetSocketAddress(given.group(3), port), isTls ? trust() : null, login, workload)) {
            load.setUp();
            send(load, warmUpMillis, "warming up");
            Load.Span measured = send(load, millis, "measuring");
            print(measured, load.finish());
        } catch (IOException e) {
            throw new CommandFailure("cannot measure " + given.group(3) + ":" + port + ": " + reasonFor(e), e);
        }
        return ExitCode.OK;
    }

    private SSLContext trust() {
        String file = caFile != null ? caFile : shell.variable("BRAID_CA_FILE");
        try {
            return file == null ? SSLContext.getDefault() : Trust.contextOf(Path.of(file));
        } catch (NoSuchAlgorithmException e) {
            throw new CommandFailure("Java's own authorities cannot be read; pass --ca-file", e);
        }
    }

    private static String reasonFor(IOException e) {
        if (e instanceof SSLHandshakeException && e.getCause() instanceof CertificateException) {
            return "its certificate is not trusted, or is for another host; pass --ca-file, and the host that it names";
        }
        if (e instanceof EOFException) {
            return "it hung up";
        }
        return e instanceof UnknownHostException ? "no such host is known" : String.valueOf(e.getMessage());
    }

    private Workload workload() {
        int queueCount = within("--queues", queues, 1_000_000);
        int size = within("--size", bodyBytes, Math.min(512 << 20, MAX_BUFFER_BYTES / connections));
        within("--time", millis, Integer.MAX_VALUE);
        long copies = exchange == Workload.Exchange.FANOUT ? queues : 1;
        long usual = Math.max(2, Math.min(USUAL_IN_FLIGHT, USUAL_IN_FLIGHT_BYTES / size) / copies);
        return new Workload(
                size,
                exchange,
                queueCount,
                quorum,
                within("--bindings", Math.max(bindings, queues), 1_000_000),
                within("--connections", connections, 30_000),
                within("--in-flight", Objects.requireNonNullElse(inFlight, usual), 1_000_000));
    }

    private static int within(String flag, long value, long max) {
        if (value < 1 || value > max) {
            throw new TypeConversionException("flag " + flag + " is out of range; give from 1 to " + max);
        }
        return (int) value;
    }

    private String localUri() {
        Settings settings = Server.SETTINGS.load(Map.of(), shell.variables(), null);
        int port = settings.port("amqp").orElse(0);
        if (port == 0) {
            throw new CommandFailure(
                    "the settings here give no fixed amqp-port; name the broker as amqp://HOST:PORT or amqps://HOST:PORT");
        }
        return Endpoint.localHost(settings) + ":" + port;
    }

    /** As in other commands, the variables give what the command line does not. */
    private Login login(Matcher given) {
        Login usual = Login.GUEST;
        if (uri == null) {
            Settings settings = Server.SETTINGS.load(Map.of(), shell.variables(), null);
            usual = new Login(
                    Objects.requireNonNullElse(settings.defaultUser(), usual.user()),
                    Objects.requireNonNullElse(settings.defaultPass(), usual.password()),
                    usual.vhost());
        }
        return new Login(
                part(given.group(1), "BRAID_USER", usual.user()),
                part(given.group(2), "BRAID_PASSWORD", usual.password()),
                part(given.group(5), "BRAID_VHOST", usual.vhost()));
    }

    private String part(@Nullable String encoded, String variable, String usual) {
        String text = encoded == null || encoded.isEmpty()
                ? Objects.requireNonNullElse(shell.variable(variable), usual)
                : Endpoint.decode(encoded);
        if (text.getBytes(UTF_8).length > 255) {
            throw new TypeConversionException("a user, password or vhost is longer than 255 bytes");
        }
        return text;
    }

    private Load.Span send(Load load, long forMillis, String stage) throws IOException {
        Load.Span total = Load.Span.EMPTY;
        for (long left = forMillis; left > 0; left -= TICK.toMillis()) {
            Load.Span span = load.send(Duration.ofMillis(Math.min(left, TICK.toMillis())));
            total = total.plus(span);
            if (!json) {
                out().printf(Locale.ROOT, "%-10s %,12d msg/s%n", stage, span.messagesPerSecond());
            }
        }
        return total;
    }

    private void print(Load.Span measured, long sent) {
        if (json) {
            ObjectNode result = Api.object()
                    .put("messages_per_second", measured.messagesPerSecond())
                    .put("messages_sent", sent);
            out().println(result);
        } else {
            out().printf(
                            Locale.ROOT,
                            "%,d messages a second. All %,d were confirmed and received.%n",
                            measured.messagesPerSecond(),
                            sent);
        }
    }

    private PrintWriter out() {
        return spec.commandLine().getOut();
    }
}
