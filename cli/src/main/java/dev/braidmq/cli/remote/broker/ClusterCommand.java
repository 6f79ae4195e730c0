package dev.braidmq.cli.remote.broker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.RemoteCommand;
import dev.braidmq.cli.terminal.Column;
import dev.braidmq.cli.terminal.CommandFailure;
import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.cli.terminal.Table;
import dev.braidmq.server.ClusterExit;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "cluster", description = "The nodes of a cluster, and which of them leads.")
public final class ClusterCommand extends RemoteCommand {
    private static final String ROUTE = Api.OWN + "/cluster";
    private static final int POLL_MILLIS = 100;
    private static final Duration HANDOVER = Duration.ofSeconds(15);

    public ClusterCommand(Shell shell) {
        super(shell);
    }

    @Override
    protected void run() {
        status();
    }

    @Command(
            name = "status",
            description = {"Show the cluster as the node that is asked sees it.", "It fails if there is no leader."})
    void status() {
        JsonNode status = api().get(ROUTE + "/local");
        if (json) {
            print(status);
        } else {
            say("As " + status.path("node").asText() + " sees it, "
                    + (status.hasNonNull("leader")
                            ? status.path("leader").asText() + " leads in term "
                                    + status.path("term").asLong() + "."
                            : "there is no leader.")
                    + (status.hasNonNull("format_level")
                            ? " The format level is "
                                    + status.path("format_level").asInt() + "."
                            : ""));
            Table.print(
                    out(),
                    status.path("members"),
                    Column.text("NAME", "name"),
                    Column.text("ADDRESS", "address"),
                    Column.text("STATE", "state"),
                    Column.text("VERSION", "version"),
                    new Column("FORMATS", "newest_format", false, null, ClusterCommand::formatsOf),
                    Column.size("BEHIND", "lag_bytes"),
                    Column.notes(row -> Stream.of(row.path("voting").asBoolean() ? "" : "does not vote")));
        }
        if (!status.hasNonNull("leader")) {
            throw new CommandFailure("the cluster has no leader; start the nodes that are down, and read their logs");
        }
    }

    @Command(name = "add", description = "Make a member of a node that has been started and has copied the data.")
    void add(@Parameters(paramLabel = "NAME=HOST:PORT") String member) {
        String[] parts = member.split("=", 2);
        if (parts.length < 2) {
            throw mistake("'" + member + "' has no address; give NAME=HOST:PORT, as in --cluster");
        }
        api().put(ROUTE + "/members" + Api.parts(parts[0]), Api.object().put("address", parts[1]));
        reportDone("Added " + parts[0] + ".");
    }

    @Command(name = "remove", description = "Take a node out of the cluster. Stop it afterwards.")
    void remove(@Parameters(paramLabel = "NAME") String name) {
        api().send("DELETE", ROUTE + "/members" + Api.parts(name), null);
        reportDone("Removed " + name + ".");
    }

    @Command(
            name = "leave",
            description = {
                "Make a stopped node's data folder a single node's, with all that the node has received.",
                "It works on the folder, and asks no broker. The other nodes must stay stopped."
            })
    void leave(@Mixin Consent consent, @Parameters(paramLabel = "DIR") Path dataDir) throws StartupException {
        confirm(consent, () -> "Take " + dataDir + " out of its cluster for good?");
        long movedBytes = ClusterExit.leave(dataDir);
        report(
                Api.object().put("folder", dataDir.toString()).put("applied_bytes", movedBytes),
                dataDir + " is now a single node's; start on it with braid serve --data-dir " + dataDir);
    }

    @Command(
            name = "transfer-leader",
            description = "Hand the lead to a node, or to the best placed. Clients reconnect.")
    void transferLeader(@Parameters(paramLabel = "NAME", arity = "0..1") @Nullable String name)
            throws InterruptedException {
        String chosen = api().post(ROUTE + "/leader", Api.object().put("name", name))
                .path("name")
                .asText();
        for (long end = System.nanoTime() + HANDOVER.toNanos(); !leads(chosen); Thread.sleep(POLL_MILLIS)) {
            if (System.nanoTime() - end > 0) {
                throw new CommandFailure(chosen + " has not taken the lead; see braid cluster status");
            }
        }
        report(Api.object().put("leader", chosen), chosen + " leads.");
    }

    private static String formatsOf(JsonNode member) {
        if (!member.hasNonNull("newest_format")) {
            return "-";
        }
        int oldest = member.path("oldest_format").asInt();
        int newest = member.path("newest_format").asInt();
        return oldest == newest ? Integer.toString(newest) : oldest + "-" + newest;
    }

    /** A node that hands over closes its connections, so a question may well go unanswered. */
    private boolean leads(String name) {
        try {
            return api().get(ROUTE + "/local").path("leader").asText().equals(name);
        } catch (CommandFailure cutOff) {
            return false;
        }
    }
}
