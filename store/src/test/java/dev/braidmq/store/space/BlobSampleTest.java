package dev.braidmq.store.space;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class BlobSampleTest {
    @Test
    void isExactForAFewBlobsHoweverOftenTheyAreSeen() {
        BlobSample sample = new BlobSample(1);
        for (int reference = 0; reference < 10_000; reference++) {
            sample.add(4096L * (reference % 20), 100 + reference % 20);
        }

        assertThat(sample.estimateBytes()).isEqualTo(20 * 100 + 190);
    }

    @Test
    void isNearTheTruthForManyBlobsOfVeryDifferentSizes() {
        LongSummaryStatistics percentages = new LongSummaryStatistics();
        for (int salt = 0; salt < 200; salt++) {
            SplittableRandom random = new SplittableRandom(salt);
            BlobSample sample = new BlobSample(salt);
            long address = 0;
            for (int blob = 0; blob < 2000; blob++) {
                int sizeBytes = blob % 400 == 0 ? 100_000 : 20 + random.nextInt(500);
                for (int reference = random.nextInt(5); reference >= 0; reference--) {
                    sample.add(address, sizeBytes);
                }
                address += sizeBytes;
            }
            percentages.accept(100 * sample.estimateBytes() / address);
        }

        assertThat(percentages.getAverage()).isBetween(95.0, 105.0);
        assertThat(percentages.getMin()).isGreaterThan(60);
        assertThat(percentages.getMax()).isLessThan(160);
    }
}
