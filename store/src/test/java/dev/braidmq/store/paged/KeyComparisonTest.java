package dev.braidmq.store.paged;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class KeyComparisonTest {
    @Test
    void keysOfEveryLengthCompareAsUnsignedBytes() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 5000; round++) {
            byte[] one = new byte[random.nextInt(20)];
            random.nextBytes(one);
            byte[] other = Arrays.copyOf(one, random.nextInt(1, 20));
            for (int changes = random.nextInt(3); changes > 0; changes--) {
                other[random.nextInt(other.length)] = (byte) random.nextInt();
            }

            assertThat(Integer.signum(Node.compare(one, other)))
                    .isEqualTo(Integer.signum(Arrays.compareUnsigned(one, other)));
        }
    }
}
