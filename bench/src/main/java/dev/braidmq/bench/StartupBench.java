package dev.braidmq.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import dev.braidmq.bench.harness.Samples;
import dev.braidmq.bench.harness.Workspace;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.DoubleStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Starts the unpacked archive and the embedded jar, which {@code bench/run} has built, each time on a new data folder. */
@Command(name = "startup", description = "Measure the start and the idle memory of the archive, and embedded starts.")
final class StartupBench implements Callable<Integer> {
    private static final List<String> LISTENERS =
            List.of("amqp", "nsq", "nsq-http", "nsq-lookup", "redis", "rocketmq", "http");

    @Mixin
    private Workspace workspace = new Workspace();

    @Option(names = "--rounds", description = "Starts of each kind.")
    private int rounds = 7;

    @Option(names = "--idle", description = "Seconds for which a broker idles before its memory is read.")
    private int idleSeconds = 15;

    private final Report report = new Report();

    private record Start(double seconds, double rssMegabytes) {}

    @Override
    public Integer call() throws Exception {
        try (Folder folder = workspace.newFolder()) {
            Path home = Files.createDirectories(folder.data());
            Path archive = only(Workspace.ROOT.resolve("dist/target"), "braid-*.tar.gz");
            finish(new ProcessBuilder("tar", "-xzf", "" + archive, "-C", "" + home, "--strip-components=1"));

            report.atMost("first start, sharing classes in the background", serve(home, "first", 0).seconds, 1.5, "s");
            awaitSharedClasses(home);
            DoubleStream.Builder seconds = DoubleStream.builder();
            for (int round = 0; round < rounds; round++) {
                seconds.add(serve(home, "data-" + round, 0).seconds);
            }
            Samples starts = new Samples(seconds.build());
            report.atMost("later starts: median of " + starts.spread(), starts.median(), 1.5, "s");
            report.atMost(
                    "RSS after " + idleSeconds + " s idle", serve(home, "idle", idleSeconds).rssMegabytes, 120, "MB");
            embed(home);
        }
        return report.exitCode();
    }

    /** Times from before the launcher runs until the broker says that it is ready. */
    private static Start serve(Path home, String data, int idleSeconds) throws IOException, InterruptedException {
        ProcessBuilder builder =
                new ProcessBuilder("" + home.resolve("bin/braid"), "serve", "--data-dir=" + home.resolve(data));
        LISTENERS.forEach(listener -> builder.command().add("--" + listener + "-port=0"));
        builder.environment().put("XDG_CACHE_HOME", "" + home.resolve("cache"));
        long startNanos = System.nanoTime();
        Process broker = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try (BufferedReader out = broker.inputReader(UTF_8)) {
            if (out.lines().noneMatch("Braid is ready"::equals)) {
                throw new IOException("the broker did not start");
            }
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            Thread.sleep(1000L * idleSeconds);
            return new Start(seconds, BrokerProcess.status(broker, "VmRSS:") * 1024 / 1e6);
        } finally {
            broker.destroy();
            broker.waitFor();
        }
    }

    private static void awaitSharedClasses(Path home) throws IOException, InterruptedException {
        for (int waits = 0; Files.size(only(home.resolve("cache/braid"), "*.jsa")) == 0; waits++) {
            if (waits == 600) {
                throw new IOException("the launcher shared no classes within a minute");
            }
            Thread.sleep(100);
        }
    }

    /** By reflection, so that the other benchmarks need not wait for the jar to be built. */
    private void embed(Path home) throws Exception {
        List<URL> classPath = new ArrayList<>();
        classPath.add(only(Workspace.ROOT.resolve("embed/target"), "braid-embedded-*.jar")
                .toUri()
                .toURL());
        try (DirectoryStream<Path> libraries = Files.newDirectoryStream(home.resolve("lib"), "{slf4j,lua,gdx,zstd}*")) {
            for (Path library : libraries) {
                classPath.add(library.toUri().toURL());
            }
        }
        try (URLClassLoader loader =
                new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Object builder =
                    loader.loadClass("dev.braidmq.Braid").getMethod("builder").invoke(null);
            builder.getClass().getMethod("freePorts").invoke(builder);
            double[] millis = new double[2 + rounds];
            for (int i = 0; i < millis.length; i++) {
                builder.getClass().getMethod("dataDir", Path.class).invoke(builder, home.resolve("embedded-" + i));
                long startNanos = System.nanoTime();
                try (AutoCloseable unused =
                        (AutoCloseable) builder.getClass().getMethod("start").invoke(builder)) {
                    millis[i] = (System.nanoTime() - startNanos) / 1e6;
                }
            }
            report.note("first embedded broker in a JVM", millis[0], "ms");
            report.atMost("second embedded broker", millis[1], 100, "ms");
            report.note(
                    "later ones: median", new Samples(DoubleStream.of(millis).skip(2)).median(), "ms");
        }
    }

    private static Path only(Path folder, String glob) throws IOException {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
            files.forEach(found::add);
        }
        if (found.size() != 1) {
            throw new IOException(folder + " has " + found.size() + " files like " + glob + "; run mvn clean");
        }
        return found.get(0);
    }

    private static void finish(ProcessBuilder command) throws IOException, InterruptedException {
        if (command.inheritIO().start().waitFor() != 0) {
            throw new IOException(command.command() + " failed");
        }
    }
}
