package dev.braidmq.cli.remote.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Address;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.Parsers;
import dev.braidmq.cli.api.RemoteCommand;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Progress;
import dev.braidmq.cli.terminal.Shell;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "publish",
        description = "Send a message to an exchange, queue, topic or list.",
        footer = {
            "",
            "Examples:",
            "  braid publish queue:orders '{\"id\": 7}' --header source=cli",
            "  braid publish exchange:events --key order.new --lines < orders.jsonl"
        })
@SuppressWarnings("NullAway.Init")
public // Picocli sets the fields.
final class PublishCommand extends RemoteCommand {
    /** In base64 it is as much as the broker's HTTP port takes. */
    private static final int MAX_BODY_BYTES = 16 << 20;

    @Parameters(
            index = "0",
            paramLabel = "ADDRESS",
            converter = Address.Converter.class,
            description = "exchange:NAME, queue:NAME, topic:NAME or list:NAME.")
    private Address address;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "BODY",
            description = "Default: standard input, byte for byte.")
    private @Nullable String body;

    @Option(names = "--lines", description = "Send each line of standard input that is not empty as a message.")
    private boolean lines;

    @Option(names = "--key", paramLabel = "KEY", description = "The routing key, which is RocketMQ's tag.")
    private @Nullable String key;

    @Option(
            names = {"-H", "--header"},
            paramLabel = "NAME=VALUE",
            description = "A header. Whole numbers, true and false are not text unless in \"quotes\".")
    private Map<String, String> headers = new LinkedHashMap<>();

    @Option(
            names = "--property",
            paramLabel = "NAME=VALUE",
            description = "An AMQP property, such as content_type, message_id or priority.")
    private Map<String, String> properties = new LinkedHashMap<>();

    @Option(names = "--left", description = "For a list, push as LPUSH does, not RPUSH.")
    private boolean left;

    private long published;

    public PublishCommand(Shell shell) {
        super(shell);
    }

    @Override
    protected void run() throws IOException {
        String route = address.route(this, "/publish", "queue", "exchange", "topic", "list");
        if (lines && body != null) {
            throw mistake("--lines reads standard input, so give no BODY");
        } else if (key != null && address.kind().equals("queue")) {
            throw mistake("a queue is reached by its name, so give no --key");
        } else if (body == null && shell.console() != null) {
            remark("Reading from the terminal; end with Ctrl-D.");
        }
        if (lines) {
            publishLines(route);
        } else {
            publish(route, body != null ? body.getBytes(UTF_8) : shell.in().readNBytes(MAX_BODY_BYTES + 1));
        }
        report(
                Api.object().put("published", published),
                "Published " + Formats.count(published, "message") + " to " + address + ".");
    }

    private void publishLines(String route) throws IOException {
        InputStream in = new BufferedInputStream(shell.in());
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try (Progress progress = progress()) {
            for (int next = 0; next >= 0; ) {
                next = in.read();
                if (next >= 0 && next != '\n' && line.size() <= MAX_BODY_BYTES) {
                    line.write(next);
                    continue;
                }
                byte[] bytes = line.toByteArray();
                int size = bytes.length > 0 && bytes[bytes.length - 1] == '\r' && next == '\n'
                        ? bytes.length - 1
                        : bytes.length;
                if (size > 0) {
                    publish(route, Arrays.copyOf(bytes, size));
                }
                line.reset();
                progress.show(() -> "Published " + Formats.count(published, "message"));
            }
        } catch (CommandFailure failure) {
            throw published == 0
                    ? failure
                    : new CommandFailure(
                            "stopped after " + Formats.count(published, "message") + ": " + failure.getMessage(),
                            failure);
        }
    }

    private void publish(String route, byte[] bytes) {
        if (bytes.length > MAX_BODY_BYTES) {
            throw new CommandFailure("the body has more than " + Formats.size(MAX_BODY_BYTES)
                    + "; send it with a client of the broker's protocols");
        }
        ObjectNode message = Api.object()
                .put("payload", Base64.getEncoder().encodeToString(bytes))
                .put("payload_encoding", "base64")
                .put("routing_key", key)
                .put("end", left ? "left" : "right");
        ObjectNode named = message.putObject("properties");
        properties.forEach((name, value) -> named.put(name.replace('-', '_'), value));
        if (!headers.isEmpty()) {
            named.set("headers", Parsers.table(headers));
        }
        if (!api().post(route, message).path("routed").asBoolean()) {
            throw new CommandFailure("no binding of " + address + " matches the key '"
                    + Objects.requireNonNullElse(key, "") + "', so the message was dropped; see braid bindings");
        }
        published++;
    }
}
