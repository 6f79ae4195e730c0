package dev.braidmq.engine.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapPlanTest {
    @ParameterizedTest
    @ValueSource(longs = {128, 256, 4096})
    void aClustersNodeLeavesRoomForItsReplicationLog(long heapMebibytes) {
        HeapPlan node = HeapPlan.of(heapMebibytes << 20, true);
        long checkpointBytes = node.budgetBytes() / 75 * 10;

        assertThat((heapMebibytes << 20) - node.budgetBytes() - node.workBytes() - checkpointBytes)
                .isBetween(84L << 20, 85L << 20);
    }
}
