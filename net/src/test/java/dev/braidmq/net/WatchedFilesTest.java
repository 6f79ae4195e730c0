package dev.braidmq.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class WatchedFilesTest {
    @TempDir
    Path folder;

    private int reads;

    @Test
    void aPairThatIsWrittenOneAfterTheOtherIsReadOnceItIsWhole() throws Exception {
        WatchedFiles<String> pair = watchPair();

        write("a", "new");
        pair.poll();
        write("b", "new");
        pair.poll();
        assertThat(pair.current()).isEqualTo("old");
        pair.poll();
        pair.poll();

        assertThat(pair.current()).isEqualTo("new");
        assertThat(reads).isEqualTo(2);
    }

    @Test
    void filesThatCannotBeUsedAreTriedOnceAndLeaveWhatWasThere() throws Exception {
        WatchedFiles<String> pair = watchPair();

        Files.delete(folder.resolve("b"));
        for (int i = 0; i < 5; i++) {
            pair.poll();
        }
        assertThat(List.of(pair.current(), pair.isStale(), reads)).containsExactly("old", true, 2);

        write("b", "old");
        pair.poll();
        pair.poll();
        assertThat(pair.isStale()).isFalse();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aPipeIsReadOnlyOnce() throws Exception {
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        Process writer = new ProcessBuilder("sh", "-c", "printf key >\"$0\"", pipe.toString()).start();
        try {
            var key = new WatchedFiles<>("the key", List.of(pipe), () -> WatchedFiles.read(pipe));
            key.poll();
            key.poll();

            assertThat(key.current()).asString(UTF_8).isEqualTo("key");
        } finally {
            writer.destroy();
        }
    }

    private WatchedFiles<String> watchPair() throws IOException {
        List<Path> files = List.of(write("a", "old"), write("b", "old"));
        return new WatchedFiles<>("the pair", files, () -> {
            reads++;
            if (Files.mismatch(files.get(0), files.get(1)) >= 0) {
                throw new IOException("they differ");
            }
            return Files.readString(files.get(0));
        });
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }
}
