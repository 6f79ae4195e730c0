package dev.braidmq.cli;

import dev.braidmq.broker.Broker;
import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.server.Server;
import java.io.File;
import java.io.PrintWriter;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.Security;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Stack;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs the broker until a signal or a fatal error stops it. */
@Command(
        name = "serve",
        description = "Run the broker until SIGTERM or Ctrl-C. SIGHUP reloads its certificates.",
        modelTransformer = Serve.SettingFlags.class,
        abbreviateSynopsis = true,
        footer = {
            "",
            "A PORT may be 0 (any free port) or off. A SIZE is like 64KiB or 2GB, a DURATION like 10s or 1h30m.",
            "Each flag is also a variable (BRAID_DATA_DIR) and a key in the TOML file (data-dir).",
            "A flag beats a variable, which beats the file."
        })
final class Serve implements Callable<Integer> {
    private static final String LOOKUP_TTL = "networkaddress.cache.ttl";

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Option(names = "--config", paramLabel = "PATH", description = "A TOML file of settings.")
    private @Nullable Path config;

    @Override
    public Integer call() {
        forgetLookupsSoon();
        Settings settings = Server.SETTINGS.load(flags(), System.getenv(), config);
        if (settings.logsJson()) {
            LogSetup.useJson();
        }
        CompletableFuture<Object> signal = Signals.first("TERM", "INT");
        CompletableFuture<Broker> started = new CompletableFuture<>();
        // Windows has no such signal.
        if (File.separatorChar == '/') {
            Signals.on("HUP", () -> started.join().reload());
        }
        Broker broker;
        try {
            broker = Server.start(settings);
        } catch (StartupException e) {
            return fail(settings, String.valueOf(e.getMessage()));
        }
        started.complete(broker);
        if (settings.logsToExchange()) {
            LogSetup.copyTo(broker.log(), settings.logsJson());
        }
        try (broker) {
            announce(spec.commandLine().getOut(), broker.addresses());
            CompletableFuture.anyOf(signal, broker.stopped())
                    .exceptionally(reportedBelow -> "")
                    .join();
        }
        try {
            broker.stopped().join();
            return ExitCode.OK;
        } catch (CompletionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            String why = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
            return fail(settings, "stopped by a fatal error: " + why);
        }
    }

    /**
     * The JVM keeps a host's address for 30 s and its absence for 10 s, during which a cluster would miss a node that has
     * moved or has just been made. It reads these once, so they are set before the first lookup.
     */
    private static void forgetLookupsSoon() {
        if (System.getProperty("sun.net.inetaddr.ttl") == null && Security.getProperty(LOOKUP_TTL) == null) {
            Security.setProperty(LOOKUP_TTL, "1");
            Security.setProperty("networkaddress.cache.negative.ttl", "1");
        }
    }

    /** Whatever reads a log of JSON must get the last words too. */
    private int fail(Settings settings, String message) {
        if (!settings.logsJson()) {
            return Braid.fail(spec.commandLine(), message, ExitCode.SOFTWARE);
        }
        LoggerFactory.getLogger(Serve.class).error("{}", message);
        return ExitCode.SOFTWARE;
    }

    private Map<Setting, String> flags() {
        Map<Setting, String> flags = new HashMap<>();
        for (Setting setting : Server.SETTINGS.all()) {
            String text = spec.findOption(setting.flag()).getValue();
            if (text != null) {
                flags.put(setting, text);
            }
        }
        return flags;
    }

    static void announce(PrintWriter out, Map<String, InetSocketAddress> addresses) {
        int width = addresses.keySet().stream().mapToInt(String::length).max().orElse(0);
        addresses.forEach((listener, address) -> {
            String host = address.getAddress().getHostAddress();
            String shown = address.getAddress() instanceof Inet6Address ? "[" + host + "]" : host;
            out.println(listener + " ".repeat(width + 2 - listener.length()) + shown + ":" + address.getPort());
        });
        out.println("Braid is ready");
    }

    /** Adds a flag for each setting. Its value stays text, for {@link Settings} to check like any other source's. */
    static final class SettingFlags implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            for (Setting setting : Server.SETTINGS.all()) {
                String shownDefault = setting.defaultText() == null ? "" : " Default: " + setting.defaultText();
                OptionSpec.Builder option = OptionSpec.builder(setting.flag())
                        .type(String.class)
                        .preprocessor(SettingFlags::takeAttached)
                        .paramLabel(setting.placeholder())
                        .description(setting.help() + shownDefault);
                if (setting.isSwitch()) {
                    option.arity("0..1").fallbackValue("true");
                }
                command.addOption(option.build());
            }
            return command;
        }

        /** Picocli refuses a value that starts like a flag, as a password may, even after an equals sign. */
        private static boolean takeAttached(
                Stack<String> args, CommandSpec command, ArgSpec option, Map<String, Object> info) {
            boolean attached = "=".equals(info.get("separator")) && !args.isEmpty();
            if (attached) {
                option.setValue(args.pop());
            }
            return attached;
        }
    }
}
