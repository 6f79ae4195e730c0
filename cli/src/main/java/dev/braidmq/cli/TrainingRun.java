package dev.braidmq.cli;

import dev.braidmq.server.Broker;
import dev.braidmq.server.StartupException;
import dev.braidmq.server.Throwaway;
import dev.braidmq.server.config.Setting;
import dev.braidmq.server.config.Settings;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine;

/** Goes through a start on a throwaway broker. The launcher runs it once, to learn which classes are worth sharing. */
public final class TrainingRun {
    private TrainingRun() {}

    public static void main(String[] args) throws IOException, StartupException {
        new CommandLine(Braid.class).parseArgs("serve");
        try (Throwaway folder = new Throwaway()) {
            Map<String, String> values = Throwaway.everyPort("0");
            values.put(Setting.DATA_DIR.key(), folder.path().toString());
            // The second start recovers, as most do.
            for (int starts = 0; starts < 2; starts++) {
                Broker.start(Settings.of(values)).close();
            }
        }
    }
}
