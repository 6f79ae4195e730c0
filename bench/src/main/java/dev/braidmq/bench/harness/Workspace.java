package dev.braidmq.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Option;

/** Where a benchmark keeps its brokers' files. However the run ends, it leaves no process and no folder behind. */
public final class Workspace {
    public static final Path ROOT =
            Path.of(Objects.requireNonNull(System.getProperty("braid.root"), "start with bench/run"));

    // Not the system's temporary folder: that is often in memory, where a sync costs nothing.
    @Option(names = "--dir", paramLabel = "DIR", description = "A folder on the disk to measure.")
    private Path parent = ROOT.resolve("bench/target");

    private final List<Folder> folders = new ArrayList<>();

    public synchronized Folder newFolder() throws IOException {
        if (folders.isEmpty()) {
            Runtime.getRuntime().addShutdownHook(new Thread(this::cleanUp));
        }
        Folder folder = new Folder(Files.createTempDirectory(Files.createDirectories(parent.toAbsolutePath()), "run-"));
        folders.add(folder);
        return folder;
    }

    /** Returns the folder of all peers. */
    public static Path installPeer(String name) throws IOException, InterruptedException {
        Process install = new ProcessBuilder(ROOT.resolve("bench/install-peers").toString(), name)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String folder = new String(install.getInputStream().readAllBytes(), UTF_8).strip();
        if (install.waitFor() != 0) {
            throw new IOException("bench/install-peers failed");
        }
        return Path.of(folder).toAbsolutePath();
    }

    private synchronized void cleanUp() {
        BrokerProcess.killAll(ProcessHandle.current().descendants().toList());
        try {
            for (Folder folder : folders) {
                folder.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
