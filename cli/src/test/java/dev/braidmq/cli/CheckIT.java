package dev.braidmq.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckIT {
    @TempDir
    Path dir;

    @Test
    void findsAFlippedByteAndSalvagesTheOtherMessages() throws Exception {
        try (BraidProcess broker = BraidProcess.serve(dir)) {
            Orders.publish(broker, "before", "the unlucky one", "after");
            assertThat(broker.terminate()).isZero();
        }
        assertThat(check(0, "braid-data")).contains("braid-data is sound");

        Path segment = flipByteOf("the unlucky one");
        byte[] damaged = Files.readAllBytes(segment);

        assertThat(check(1, "braid-data")).contains(segment.getFileName().toString(), "address", "--salvage");
        assertThat(check(1, "braid-data", "--salvage", "saved"))
                .contains(segment.getFileName().toString());
        assertThat(segment).hasBinaryContent(damaged);
        assertThat(check(0, "saved")).contains("saved is sound");
        try (BraidProcess broker = BraidProcess.serve(dir, "--data-dir", "saved")) {
            assertThat(Orders.read(broker)).containsExactly("before", "after");
        }
    }

    @Test
    void refusesARunningBrokersFolderAndFindsAKilledOnesSound() throws Exception {
        try (BraidProcess broker = BraidProcess.serve(dir)) {
            Orders.publish(broker, "one");

            assertThat(BraidProcess.run(dir, "check", "braid-data").failure(2)).contains("braid-data");
        }
        assertThat(check(0, "braid-data")).contains("is sound");
    }

    @Test
    void aFolderWithoutDataIsNotCalledSound() throws Exception {
        Files.createDirectory(dir.resolve("empty"));

        assertThat(BraidProcess.run(dir, "check", "empty").failure(2)).contains("empty");
        assertThat(BraidProcess.run(dir, "check", "missing").failure(2)).contains("missing");
        assertThat(dir.resolve("missing")).doesNotExist();
    }

    @Test
    void salvageWritesOverNothing() throws Exception {
        assertThat(BraidProcess.serve(dir).awaitReady().terminate()).isZero();
        Path used = Files.createDirectory(dir.resolve("used"));
        Path notes = Files.writeString(used.resolve("notes"), "mine");

        assertThat(BraidProcess.run(dir, "check", "braid-data", "--salvage", "used")
                        .failure(2))
                .contains("used");
        assertThat(used).isDirectoryNotContaining(file -> !file.equals(notes));
    }

    private String check(int exitCode, String... arguments) throws Exception {
        BraidProcess check = BraidProcess.run(
                dir, Stream.concat(Stream.of("check"), Stream.of(arguments)).toArray(String[]::new));
        assertThat(check.exitCode()).as("%s%s", check.out(), check.err()).isEqualTo(exitCode);
        return check.out();
    }

    private Path flipByteOf(String body) throws IOException {
        try (DirectoryStream<Path> segments = Files.newDirectoryStream(dir.resolve("braid-data"), "log-*.seg")) {
            for (Path segment : segments) {
                byte[] bytes = Files.readAllBytes(segment);
                int at = new String(bytes, ISO_8859_1).indexOf(body);
                if (at >= 0) {
                    bytes[at + body.length() / 2] ^= 1;
                    return Files.write(segment, bytes);
                }
            }
        }
        throw new AssertionError("no log segment holds '" + body + "'");
    }
}
