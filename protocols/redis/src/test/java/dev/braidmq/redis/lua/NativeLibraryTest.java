package dev.braidmq.redis.lua;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class NativeLibraryTest {
    @Test
    @EnabledOnOs(OS.LINUX)
    void luaComesFromAFolderOfItsOwnThatIsGoneAfterwards() throws IOException {
        new Interpreter(new ScriptLimits(Duration.ofMinutes(1), 8 << 20), () -> 0).close();

        assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
                .filteredOn(mapping -> mapping.contains("liblua51"))
                .isNotEmpty()
                .allMatch(mapping -> mapping.matches(".*/lua-\\d+/liblua51\\w*\\.so \\(deleted\\)"));
    }
}
