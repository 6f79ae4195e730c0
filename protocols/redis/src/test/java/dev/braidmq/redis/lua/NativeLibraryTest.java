package dev.braidmq.redis.lua;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class NativeLibraryTest {
    @Test
    @EnabledOnOs(OS.LINUX)
    void luaComesFromAFolderOfItsOwnThatIsGoneAfterwards() throws IOException {
        new Interpreter(new ScriptLimits(Duration.ofMinutes(1), 8 << 20), () -> 0, Slots::new).close();

        assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
                .filteredOn(mapping -> mapping.contains("liblua51"))
                .isNotEmpty()
                .allMatch(mapping -> mapping.matches(".*/braid-lua-\\d+/liblua51\\w*\\.so \\(deleted\\)"));
    }

    @Test
    void whatEarlierProcessesLeftIsDeletedAndNothingElse(@TempDir Path temporary) throws IOException {
        Instant now = Instant.parse("2030-01-01T00:00:00Z");
        for (String name : List.of("braid-lua-old", "braid-lua-new", "other-old")) {
            Path folder = Files.createDirectory(temporary.resolve(name));
            Files.createFile(folder.resolve("lua5164.dll"));
            Files.setLastModifiedTime(folder, FileTime.from(now.minusSeconds(name.endsWith("old") ? 3600 : 1)));
        }

        NativeLibrary.deleteLeftovers(temporary.toFile(), "lua5164.dll", now);

        assertThat(temporary.toFile().list()).containsExactlyInAnyOrder("braid-lua-new", "other-old");
    }
}
