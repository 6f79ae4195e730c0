package dev.braidmq.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.store.format.FormatRange;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Nodes of two releases read each other's reports, so these bytes never change their meaning. */
class NodeReportTest {
    private static final NodeReport REPORT = new NodeReport(
            "n~1",
            7,
            NodeState.FOLLOWER,
            9,
            new LogProgress(10, 11, 12, true),
            "1.2",
            new FormatRange(2, 3),
            new RouteAddress("h", Map.of("r", 5)));
    private static final String BYTES =
            "036e7e31" + "07" + "04" + "09" + "0a0b0c01" + "03312e32" + "0203" + "0168" + "01017205";
    private static final int STATE_AT = 5;

    @Test
    void theLayoutIsFixed() throws IOException {
        assertThat(HexFormat.of().formatHex(REPORT.encode())).isEqualTo(BYTES);
        assertThat(NodeReport.decode(HexFormat.of().parseHex(BYTES))).isEqualTo(REPORT);
    }

    @Test
    void theCodesOfStatesAreFixed() {
        assertThat(Arrays.stream(NodeState.values()).map(state -> state + " " + state.code))
                .containsExactlyInAnyOrder(
                        "EMPTY 0",
                        "SEED 1",
                        "COPYING 2",
                        "STARTING 3",
                        "FOLLOWER 4",
                        "LEADER 5",
                        "STOPPING 6",
                        "UNKNOWN -1");
    }

    @Test
    void fieldsThatALaterReleaseAddsAreIgnored() throws IOException {
        assertThat(NodeReport.decode(HexFormat.of().parseHex(BYTES + "05ffff"))).isEqualTo(REPORT);
    }

    @Test
    void aStateThatALaterReleaseAddsLeavesTheRestReadable() throws IOException {
        byte[] bytes = REPORT.encode();
        bytes[STATE_AT] = 99;

        NodeReport report = NodeReport.decode(bytes);

        assertThat(report.state()).isEqualTo(NodeState.UNKNOWN);
        assertThat(report.formats()).isEqualTo(REPORT.formats());
    }

    @Test
    void oneThatIsCutShortFailsLikeAnyCall() {
        assertThatThrownBy(() -> NodeReport.decode(Arrays.copyOf(REPORT.encode(), STATE_AT)))
                .isInstanceOf(IOException.class);
    }
}
