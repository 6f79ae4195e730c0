package dev.braidmq.cluster.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Nodes of two releases call each other, so a code never changes its meaning. */
class RpcTest implements RpcServer.Service {
    private final EmbeddedChannel link = new EmbeddedChannel();

    @Test
    void theCodesAreFixed() {
        assertThat(Arrays.stream(Rpc.values()).map(rpc -> rpc + " " + rpc.code))
                .containsExactlyInAnyOrder(
                        "REPORT 0",
                        "APPEND_ENTRIES 1",
                        "REQUEST_VOTE 2",
                        "TIMEOUT_NOW 3",
                        "SNAPSHOT_NEEDED 4",
                        "OPEN_SNAPSHOT 5",
                        "READ_SNAPSHOT 6",
                        "FIGURES 7");
    }

    @Test
    void aCallThatALaterReleaseAddsIsRefusedAndTheLinkGoesOn() {
        RpcServer.serve(link, this, Runnable::run);

        assertThat(call(200)).isEqualTo("1 it runs an earlier release, which does not know call 200");
        assertThat(call(2)).isEqualTo("0 REQUEST_VOTE");
    }

    @Override
    public byte[] answer(Rpc call, byte[] request) {
        return call.name().getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public void closed() {}

    /** Returns the answer's first byte and its text. */
    private String call(int code) {
        link.writeInbound(Rpc.frame(link, code, new byte[] {1, 2, 3}));
        ByteBuf answer = link.readOutbound();
        try {
            return answer.skipBytes(Integer.BYTES).readByte() + " " + answer.toString(StandardCharsets.UTF_8);
        } finally {
            answer.release();
        }
    }
}
