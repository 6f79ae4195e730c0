package dev.braidmq.cli;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.server.Server;
import dev.braidmq.server.Throwaway;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine;

/** Goes through a start on a throwaway broker. The launcher runs it once, to learn which classes are worth sharing. */
public final class TrainingRun {
    private TrainingRun() {}

    public static void main(String[] args) throws IOException, StartupException {
        new CommandLine(Braid.class).parseArgs("serve");
        try (Throwaway folder = new Throwaway()) {
            Map<String, String> values = Server.SETTINGS.everyPort("0");
            values.put(Setting.DATA_DIR.key(), folder.path().toString());
            // The second start recovers, as most do.
            for (int starts = 0; starts < 2; starts++) {
                Server.start(Server.SETTINGS.of(values)).close();
            }
        }
    }
}
