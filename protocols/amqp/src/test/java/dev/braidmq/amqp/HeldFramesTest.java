package dev.braidmq.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.shares.FairShares;
import io.netty.buffer.Unpooled;
import org.junit.jupiter.api.Test;

class HeldFramesTest {
    private static final int FRAME_BYTES = 1000;

    private final FairShares total = new FairShares(640 * FRAME_BYTES, 240 * FRAME_BYTES, FRAME_BYTES);

    @Test
    void aBlockedPublisherIsStillReadBesideThoseThatHaveFilledTheirShares() {
        HeldFrames first = new HeldFrames(total.open());
        assertThat(fill(first)).isEqualTo(240);
        assertThat(fill(new HeldFrames(total.open()))).isEqualTo(240);

        HeldFrames newcomer = new HeldFrames(total.open());
        assertThat(fill(newcomer)).isEqualTo(10);

        first.take().release();
        assertThat(fill(newcomer)).isEqualTo(230);
    }

    private static int fill(HeldFrames held) {
        int frames = 0;
        for (; !held.isFull(); frames++) {
            held.hold(Unpooled.wrappedBuffer(new byte[FRAME_BYTES]), FRAME_BYTES, Frames.BODY, 1, 0);
        }
        return frames;
    }
}
