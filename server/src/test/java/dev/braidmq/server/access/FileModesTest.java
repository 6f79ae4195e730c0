package dev.braidmq.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.PrivateFolder;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.server.DataCheck;
import dev.braidmq.server.Server;
import dev.braidmq.server.fixture.Modes;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Data is for its owner alone. The cluster's files are looked at with its kept folders. */
class FileModesTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(Server.PROTOCOLS);

    @TempDir
    Path other;

    private final List<String> warnings = new ArrayList<>();

    @Test
    void aNewFolderAndItsSalvageArePrivateAndALoosenedOneIsTightenedByAStartAlone() throws Exception {
        broker.fromScratch().running();
        broker.stop();
        assertThat(Modes.exposedIn(broker.dataDir())).isEmpty();
        var loosened = loosen(broker.dataDir());

        assertThat(DataCheck.salvage(broker.dataDir(), Modes.set(other, "rwxr-xr-x"), line -> {}))
                .isTrue();
        assertThat(Modes.exposedIn(other)).isEmpty();
        assertThat(Modes.exposedIn(broker.dataDir())).isEqualTo(loosened);

        broker.restart();
        broker.stop();
        assertThat(Modes.exposedIn(broker.dataDir())).isEmpty();
    }

    @Test
    void aNewerFolderKeepsEvenItsModes() throws Exception {
        Files.createFile(other.resolve("lock"));
        Files.write(
                other.resolve("format"),
                new FileHeader(FileKind.IDENTITY, 99, 7, 0).encode().array());
        var loosened = loosen(other);

        assertThatThrownBy(() -> Server.start(broker.set("data-dir", other).settings(), InstantSource.system()))
                .hasMessageContaining("format version 99, which is newer")
                .hasMessageContaining("use the release that wrote it");
        assertThatThrownBy(() -> DataCheck.salvage(other, broker.dataDir(), warnings::add))
                .hasMessageContaining("format version 99, which is newer");

        assertThat(Modes.exposedIn(other)).isEqualTo(loosened);
        assertThat(broker.dataDir()).doesNotExist();
        assertThat(warnings).isEmpty();
    }

    @Test
    void aFolderThatServesOthersKeepsItsModeAndTheirFilesKeepTheirs() throws IOException {
        var data = Files.createFile(other.resolve("format"));
        var site = Files.createDirectory(other.resolve("www"));
        var page = Files.createFile(site.resolve("index.html"));
        loosen(other);
        Files.createSymbolicLink(other.resolve("lock"), page);

        PrivateFolder.restrict(other, warnings::add);

        assertThat(Modes.of(data)).isEqualTo("rw-------");
        assertThat(List.of(Modes.of(other), Modes.of(site), Modes.of(page)))
                .containsExactly("rwxr-xr-x", "rwxr-xr-x", "rw-r--r--");
        assertThat(warnings).singleElement().asString().contains(other.toString(), "use a new folder within it");
    }

    @Test
    void aFolderLikeTmpStaysOpenToAll() throws IOException {
        Files.setAttribute(other, "unix:mode", 0b1_111_111_111);

        PrivateFolder.restrict(other, warnings::add);

        assertThat(Modes.of(other)).isEqualTo("rwxrwxrwx");
        assertThat(warnings).hasSize(1);
    }

    @Test
    void aFileSystemWithoutModesIsUsedAsItIs() throws IOException {
        try (var plain = FileSystems.newFileSystem(other.resolve("plain.zip"), Map.of("create", "true"))) {
            var folder = Files.createDirectory(plain.getPath("data"));

            PrivateFolder.createFile(folder.resolve("format")).close();
            PrivateFolder.restrict(folder, warnings::add);

            assertThat(folder.resolve("format")).exists();
            assertThat(warnings).isEmpty();
        }
    }

    private static List<String> loosen(Path folder) throws IOException {
        try (var paths = Files.walk(folder)) {
            for (var path : paths.toList()) {
                Modes.set(path, Files.isDirectory(path) ? "rwxr-xr-x" : "rw-r--r--");
            }
        }
        return Modes.exposedIn(folder);
    }
}
