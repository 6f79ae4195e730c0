package dev.braidmq.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.cluster.log.SnapshotPoint;
import dev.braidmq.cluster.raft.EntryId;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.FileSystemDisk;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.FormatRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A crash at each step of taking in a copy leaves the old data or the new, never a mixture. */
class NodeFolderTest {
    private static final String OLD = FileKind.SEGMENT.fileName(0);
    private static final String NEW = FileKind.SEGMENT.fileName(500);
    private static final String CHECKPOINT = FileKind.CHECKPOINT.fileName(3);
    private static final SnapshotPoint BEFORE =
            new SnapshotPoint(7, new EntryId(1, 0), 0, 0, List.of(new Voter("n1~1", "127.0.0.1:1")));
    private static final SnapshotPoint COPIED = new SnapshotPoint(7, new EntryId(4, 90), 900, -5, BEFORE.voters());

    @TempDir
    Path data;

    private Path incoming;

    @BeforeEach
    void copyTwoFiles() throws IOException {
        open().setSnapshotPoint(BEFORE);
        Files.createFile(data.resolve(OLD));
        incoming = Files.createDirectory(data.resolve("cluster/incoming"));
        Files.createFile(incoming.resolve(NEW));
        Files.createFile(incoming.resolve(CHECKPOINT));
    }

    @Test
    void aCopyThatWasCutShortIsDropped() throws IOException {
        assertHolds(BEFORE, OLD);
    }

    @Test
    void aWholeCopyReplacesTheData() throws IOException {
        Files.write(incoming.resolve("ready"), COPIED.encode());

        assertHolds(COPIED, NEW, CHECKPOINT);
    }

    @Test
    void filesThatHaveMovedAlreadyStay() throws IOException {
        Files.write(incoming.resolve("moving"), COPIED.encode());
        Files.delete(data.resolve(OLD));
        Files.move(incoming.resolve(NEW), data.resolve(NEW));

        assertHolds(COPIED, NEW, CHECKPOINT);
    }

    @Test
    void aDamagedMarkIsRefused() throws IOException {
        byte[] bytes = BEFORE.encode();
        bytes[2] ^= 1;
        Files.write(data.resolve("cluster/mark"), bytes);

        assertThatThrownBy(this::open).hasMessageContaining("cluster/mark is damaged; empty this node's data folder");
    }

    private void assertHolds(SnapshotPoint point, String... files) throws IOException {
        assertThat(open().snapshotPoint()).isEqualTo(point);
        assertThat(Stream.of(data.toFile().list()).filter(NodeFolder::isOfStore))
                .containsExactlyInAnyOrder(files);
        assertThat(incoming).doesNotExist();
    }

    private NodeFolder open() throws IOException {
        try (Disk disk = FileSystemDisk.toWrite(data)) {
            return new NodeFolder(disk, FormatRange.CURRENT, data, "n1");
        }
    }
}
