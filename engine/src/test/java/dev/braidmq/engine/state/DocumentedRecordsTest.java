package dev.braidmq.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.runtime.FormatLevel;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.store.index.Index;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DocumentedRecordsTest {
    private record Type(int number, int level) {}

    @Test
    void theStorageFormatListsExactlyTheRegisteredTypesEachWithItsLevel() throws IOException {
        RecordTypes types = new BrokerState(new Index()).types();

        assertThat(documented())
                .containsExactlyInAnyOrderElementsOf(types.numbers().stream()
                        .map(number -> new Type(number, types.levelOf(number)))
                        .toList());
    }

    private static List<Type> documented() throws IOException {
        List<String> rows = Files.readAllLines(Path.of("../docs/storage-format.md")).stream()
                .dropWhile(line -> !line.startsWith("| Type | Since |"))
                .skip(2)
                .takeWhile(line -> line.startsWith("|"))
                .toList();
        List<Type> types = new ArrayList<>();
        for (String row : rows) {
            String[] cells = row.replaceAll("[ *]", "").split("\\|", -1);
            int level = Math.max(FormatLevel.FIRST, Integer.parseInt(cells[2]));
            for (String number : cells[1].split(",", -1)) {
                types.add(new Type(Integer.parseInt(number), level));
            }
        }
        return types;
    }
}
