package dev.braidmq.cli.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.cli.terminal.Formats;
import dev.braidmq.cli.terminal.Shell;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that do one thing to one address. */
@SuppressWarnings("NullAway.Init")
public // Picocli sets the fields.
final class Actions {
    private static final String PAUSABLE = "queue:NAME or topic:NAME,%nor channel:TOPIC/NAME or group:TOPIC/NAME.";

    private Actions() {}

    @Command(
            name = "purge",
            description = {
                "Drop the messages of a queue, topic, channel, group or list, or undeliverable ones.",
                "A queue keeps what its consumers hold. A topic loses its messages for every reader."
            })
    public static final class Purge extends RemoteCommand {
        @Parameters(
                paramLabel = "ADDRESS",
                converter = Address.Converter.class,
                description = "undeliverable[:REASON], list:NAME, " + PAUSABLE)
        private Address address;

        @Option(
                names = "--delayed",
                description =
                        "Drop the delayed messages and retries that wait for it instead. It may be exchange:NAME.")
        private boolean delayed;

        @Option(
                names = "--dead-letters",
                description = "Drop the dead letters that wait at it instead, even if it is deleted.")
        private boolean deadLetters;

        @Mixin
        private Consent consent;

        public Purge(Shell shell) {
            super(shell);
        }

        @Override
        protected void run() {
            if (delayed && deadLetters) {
                throw mistake("give --delayed or --dead-letters, not both");
            }
            if (delayed || deadLetters) {
                purgeWaiting(delayed ? "delayed" : "dead-letters", delayed ? "delayed message" : "dead letter");
                return;
            }
            confirm(consent, () -> {
                String counted = Map.of(
                                "queue", "ready", "topic", "messages", "list", "length", "undeliverable", "messages")
                        .getOrDefault(address.kind(), "backlog");
                return "Drop "
                        + Formats.count(api().get(route("")).path(counted).asLong(), "message") + " from " + address
                        + "?";
            });
            JsonNode outcome = api().post(route("/purge"), Api.object());
            report(
                    outcome,
                    "Purged " + Formats.count(outcome.path("purged").asLong(), "message") + " from " + address + ".");
        }

        private void purgeWaiting(String route, String noun) {
            confirm(consent, () -> "Drop the " + noun + "s of " + address + "?");
            JsonNode outcome = api().post(
                            path(Api.OWN + "/" + route) + "/purge", Api.object().put("address", address.written()));
            report(outcome, "Purged " + Formats.count(outcome.path("purged").asLong(), noun) + " of " + address + ".");
        }

        private String route(String action) {
            return address.route(this, action, "queue", "topic", "channel", "group", "list", "undeliverable");
        }
    }

    @Command(
            name = "pause",
            description = {
                "Stop deliveries until resume; publishing goes on.",
                "A paused topic holds back its NSQ channels. A group is paused in all its topics."
            })
    public static final class Pause extends RemoteCommand {
        @Parameters(paramLabel = "ADDRESS", converter = Address.Converter.class, description = PAUSABLE)
        private Address address;

        public Pause(Shell shell) {
            super(shell);
        }

        @Override
        protected void run() {
            post(this, address, "/pause");
            reportDone("Paused " + address + ".");
        }
    }

    @Command(name = "resume", description = "Deliver again after a pause.")
    public static final class Resume extends RemoteCommand {
        @Parameters(paramLabel = "ADDRESS", converter = Address.Converter.class, description = PAUSABLE)
        private Address address;

        public Resume(Shell shell) {
            super(shell);
        }

        @Override
        protected void run() {
            post(this, address, "/resume");
            reportDone("Resumed " + address + ".");
        }
    }

    private static void post(RemoteCommand command, Address address, String action) {
        command.api().post(address.route(command, action, "queue", "topic", "channel", "group"), Api.object());
    }
}
