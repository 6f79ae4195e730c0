package dev.braidmq.cli.remote.messages;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.api.Address;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.terminal.CommandFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose messages. A message must meet them all. */
final class SearchOptions {
    @Option(
            names = "--text",
            paramLabel = "TEXT",
            description = "Only messages with this in the first MiB of their body.")
    private @Nullable String text;

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "Only those with this routing key, tag, message id or RocketMQ key.")
    private @Nullable String key;

    @Option(
            names = {"-H", "--header"},
            paramLabel = "NAME[=VALUE]",
            description = "Only those with this header.")
    private List<String> headers = new ArrayList<>();

    @Option(
            names = "--id",
            paramLabel = "ID",
            description = "Only the one that peek shows with this id. It may be repeated.")
    private List<String> ids = new ArrayList<>();

    boolean isSet() {
        return text != null || key != null || !headers.isEmpty() || !ids.isEmpty();
    }

    /** Begins a request for the chosen messages of an address. An empty choice, as an unset variable gives, would mean all. */
    ObjectNode request(Address address) {
        if (Stream.concat(Stream.of(text, key), Stream.concat(headers.stream(), ids.stream()))
                .anyMatch(""::equals)) {
            throw new CommandFailure(
                    "--text, --key, --header and --id cannot be empty; leave them out to mean all messages");
        }
        ObjectNode request =
                Api.object().put("address", address.written()).put("text", text).put("key", key);
        ObjectNode wanted = request.putObject("headers");
        for (String header : headers) {
            String[] parts = header.split("=", 2);
            wanted.put(parts[0], parts.length == 1 ? "" : parts[1]);
        }
        ids.forEach(request.putArray("ids")::add);
        return request;
    }
}
