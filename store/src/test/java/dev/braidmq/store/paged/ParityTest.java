package dev.braidmq.store.paged;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.store.format.FileHeader;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ParityTest {
    @Test
    void mendsAnyOneByteAndNotTwoFarApart() {
        for (int size = 2; size < 70; size++) {
            byte[] sound = new byte[size];
            new Random(size).nextBytes(sound);
            ByteBuffer parity = Parity.of(ByteBuffer.wrap(sound));
            int crc = FileHeader.checksum(ByteBuffer.wrap(sound));
            assertThat(Parity.pageBytes(new StoredPage(1, 1, 0, size + parity.remaining(), crc, 1, 1)))
                    .isEqualTo(size);

            for (int at = 0; at < size; at++) {
                byte[] page = sound.clone();
                page[at] ^= 0x55;
                assertThat(Parity.mend(ByteBuffer.wrap(page), parity, crc)).isTrue();
                assertThat(page).isEqualTo(sound);
            }
            sound[0] ^= 1;
            sound[size - 1] ^= 2;
            assertThat(Parity.mend(ByteBuffer.wrap(sound), parity, crc)).isFalse();
        }
    }
}
