package dev.braidmq.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.cluster.link.Member;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.disk.FileSystemDisk;
import dev.braidmq.store.format.FormatRange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalNodeTest {
    @Test
    void oneThatIsStoppingNoLongerSaysThatItFollows(@TempDir Path data) throws IOException {
        Member self = Member.of("n1", "127.0.0.1:1");
        ClusterOptions options = new ClusterOptions(
                self, List.of(self), new byte[16], "1.0", FormatRange.CURRENT, data, false, 0, 0, 1, false, null);
        try (Disk disk = FileSystemDisk.toWrite(data)) {
            LocalNode node = new LocalNode(options, new NodeFolder(disk, FormatRange.CURRENT, data, "n1"));
            node.setState(NodeState.FOLLOWER);
            assertThat(node.report().state()).isEqualTo(NodeState.FOLLOWER);

            node.close(true);

            assertThat(node.report().state()).isEqualTo(NodeState.STARTING);
        }
    }
}
