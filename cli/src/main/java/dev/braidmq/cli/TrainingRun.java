package dev.braidmq.cli;

import dev.braidmq.broker.Broker;
import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.cli.demo.Shop;
import dev.braidmq.server.Server;
import dev.braidmq.server.Throwaway;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine;

/**
 * Goes through a start and some traffic on a throwaway broker. The launcher runs it once, to learn which classes are worth
 * sharing. Any other is loaded while all clients wait, when the first of them needs it.
 */
public final class TrainingRun {
    /** Long enough for the console's first sample. */
    private static final long TRAFFIC_MILLIS = 6000;

    private TrainingRun() {}

    public static void main(String[] args) throws IOException, StartupException, InterruptedException {
        new CommandLine(Braid.class).parseArgs("serve");
        try (Throwaway folder = new Throwaway()) {
            Map<String, String> values = Server.SETTINGS.everyPort("0");
            values.put(Setting.DATA_DIR.key(), folder.path().toString());
            try (Broker broker = Server.start(Server.SETTINGS.of(values))) {
                Shop shop = Shop.open(broker.addresses());
                Thread.sleep(TRAFFIC_MILLIS);
                shop.close();
            }
            // The second start recovers, as most do.
            Server.start(Server.SETTINGS.of(values)).close();
        }
    }
}
