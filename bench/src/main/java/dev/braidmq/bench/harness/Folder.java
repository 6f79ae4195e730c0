package dev.braidmq.bench.harness;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One broker's data and output, removed on close. A running broker may delete a file while it is being listed. */
public record Folder(Path path) implements AutoCloseable {
    private static final Pattern SEGMENT = Pattern.compile("log-(\\d+)\\.seg");

    public Path data() {
        return path.resolve("data");
    }

    public Path output() {
        return path.resolve("output.log");
    }

    public long dataBytes() throws IOException {
        return dataFileSizes().values().stream().mapToLong(Long::longValue).sum();
    }

    /** How many bytes Braid had logged when it began its newest segment. File sizes would count spares too. */
    public long newestSegmentAddress() throws IOException {
        return dataFileSizes().keySet().stream()
                .map(file -> SEGMENT.matcher(file.getFileName().toString()))
                .filter(Matcher::matches)
                .mapToLong(name -> Long.parseLong(name.group(1)))
                .max()
                .orElseThrow(() -> new IOException("no log segment in " + data()));
    }

    public Map<Path, Long> dataFileSizes() throws IOException {
        Map<Path, Long> sizes = new HashMap<>();
        Files.walkFileTree(data(), new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                sizes.put(file, attributes.size());
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
                if (e instanceof NoSuchFileException) {
                    return FileVisitResult.CONTINUE;
                }
                throw e;
            }
        });
        return sizes;
    }

    /** Syncs each file first, since the kernel drops only clean pages. */
    public void evictFromPageCache() throws IOException, InterruptedException {
        String script = "sync \"$1\" && dd if=\"$1\" iflag=nocache count=0 status=none";
        for (Path file : dataFileSizes().keySet()) {
            Process evict = new ProcessBuilder("sh", "-c", script, "sh", file.toString())
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            if (evict.waitFor() != 0 && Files.exists(file)) {
                throw new IOException("cannot evict " + file + " from the page cache; this needs GNU dd");
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (Files.exists(path)) {
            try (Stream<Path> files = Files.walk(path)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }
}
