package dev.braidmq.redis.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.shares.FairShares;
import org.junit.jupiter.api.Test;

class ClientMemoryTest {
    private static final int MIB = 1 << 20;

    private final FairShares total = new FairShares(64 * MIB, Long.MAX_VALUE, 0);

    @Test
    void aHoarderGetsNoMoreForAnotherPurposeButCanStillAskAndANewcomerHasRoom() {
        ClientMemory hoarder = new ClientMemory(total, 32 * MIB);
        ClientMemory.Reservation queued = hoarder.open();
        assertThat(queued.resize(32 * MIB + 1)).isFalse();
        assertThat(queued.resize(32 * MIB)).isTrue();
        assertThat(hoarder.open().resize(16 * MIB)).isTrue();

        assertThat(hoarder.open().resize(100_000)).isFalse();
        assertThat(new ClientMemory(total, 32 * MIB).open().resize(MIB)).isTrue();
        assertThat(hoarder.open().resize(4000)).isTrue();

        queued.release();
        assertThat(total.used()).isEqualTo(17 * MIB + 4000);
    }
}
