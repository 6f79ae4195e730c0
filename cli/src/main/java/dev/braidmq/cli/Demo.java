package dev.braidmq.cli;

import dev.braidmq.broker.Broker;
import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.cli.demo.Shop;
import dev.braidmq.server.Server;
import dev.braidmq.server.Throwaway;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs a throwaway broker with a shop's traffic. It reads no settings, so it can never touch a real broker's data. */
@Command(name = "demo", description = "Run a throwaway broker with traffic on every protocol, until Ctrl-C.")
final class Demo implements Callable<Integer> {
    private static final String TOUR = """

            A small shop is at work: orders over AMQP, jobs on Redis lists, clicks over NSQ and stock over RocketMQ.
            Three things are wrong on purpose:
              queue:audit              has no consumer
              queue:invoices.dead      collects the invoices that were rejected
              channel:clicks/archive   has a consumer that is too slow

            Open http://127.0.0.1:PORT and log in as guest, with the password guest.
            Ctrl-C stops the demo and deletes its data.
            """;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Option(names = "--free-ports", description = "Use free ports, even where the usual ones are not taken.")
    private boolean freePorts;

    @Override
    public Integer call() throws StartupException, IOException {
        LogSetup.passOverClients();
        CompletableFuture<Object> signal = Signals.first("TERM", "INT", "HUP");
        try (Throwaway folder = new Throwaway();
                Broker broker = Server.start(settings(folder));
                Shop shop = Shop.open(broker.addresses())) {
            Serve.announce(spec.commandLine().getOut(), broker.addresses());
            int httpPort =
                    Objects.requireNonNull(broker.addresses().get("http")).getPort();
            spec.commandLine()
                    .getOut()
                    .append(TOUR.replace("PORT", "" + httpPort))
                    .flush();
            CompletableFuture.anyOf(signal, broker.stopped()).join();
        }
        return ExitCode.OK;
    }

    private Settings settings(Throwaway folder) {
        Map<String, String> values = Server.SETTINGS.everyPort("0");
        for (Setting setting : Server.SETTINGS.all()) {
            String usual = setting.defaultText();
            if (!freePorts && values.containsKey(setting.key()) && usual != null && isFree(usual)) {
                values.remove(setting.key());
            }
        }
        values.put(Setting.DATA_DIR.key(), folder.path().toString());
        return Server.SETTINGS.of(values);
    }

    private static boolean isFree(String port) {
        try (ServerSocket unused = new ServerSocket(Integer.parseInt(port), 1, InetAddress.getLoopbackAddress())) {
            return true;
        } catch (IOException | NumberFormatException takenOrOff) {
            return false;
        }
    }
}
