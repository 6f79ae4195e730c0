package dev.braidmq.shares;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.shares.FairShares.Share;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FairSharesTest {
    private static final long TOTAL = 256_000;

    private final FairShares shares = new FairShares(TOTAL, Long.MAX_VALUE, 16);

    @Test
    void aHoarderIsHeldBackUntilItHasGivenSomeUpWhileANewcomerIsNot() {
        Share hoarder = hoard();
        Share newcomer = shares.open();

        assertThat(hoarder.held()).isEqualTo(192_000);
        assertThat(newcomer.tryAdd(4000)).isTrue();
        assertThat(newcomer.tryAdd(1)).isFalse();

        assertThat(hoarder.tryAdd(-4000)).isTrue();
        assertThat(hoarder.room()).isZero();
        newcomer.release();
        assertThat(hoarder.room()).isEqualTo(4000);
    }

    @Test
    void eachFurtherHoarderTakesLittleAndManyLeaveTheLeastShare() {
        for (int i = 0; i < 10; i++) {
            hoard();
        }
        assertThat(shares.open().limit()).isGreaterThan(2000);

        for (int i = 0; i < 200; i++) {
            hoard();
        }
        assertThat(shares.open().limit()).isEqualTo(16);
        assertThat(shares.used()).isLessThanOrEqualTo(TOTAL + 200 * 16);
    }

    @Test
    void nobodyIsHeldBackWhileOneWhoHoldsMoreIsNotAndTheTotalHolds() {
        SplittableRandom random = new SplittableRandom(1);
        FairShares strict = new FairShares(TOTAL, Long.MAX_VALUE, 0);
        List<Share> all = Stream.generate(strict::open).limit(40).toList();
        int heldBack = 0;
        for (int step = 0; step < 5000; step++) {
            Share one = all.get(random.nextInt(all.size()));
            one.add(random.nextInt(10) == 0 ? -random.nextLong(one.held() + 1) : one.room());

            assertThat(strict.used())
                    .isEqualTo(all.stream().mapToLong(Share::held).sum())
                    .isLessThanOrEqualTo(TOTAL);
            if (one.room() == 0) {
                heldBack++;
                assertThat(all.stream().filter(other -> other.held() > one.held()))
                        .allMatch(other -> other.room() == 0);
            }
        }
        assertThat(heldBack).isPositive();
    }

    @Test
    void aLoneClientIsHeldToTheMostForOne() {
        assertThat(new FairShares(TOTAL, 100, 16).open().limit()).isEqualTo(100);
        for (long amount = 1; amount < 100; amount++) {
            assertThat(new FairShares(FairShares.totalToHold(amount), amount, 0)
                            .open()
                            .limit())
                    .isEqualTo(amount);
        }
    }

    @Test
    void aTotalThatIsPartOfAnotherFollowsIt() {
        AtomicLong total = new AtomicLong(400);
        AtomicLong counted = new AtomicLong();
        FairShares.Pool pool = new FairShares.Pool() {
            @Override
            public long total() {
                return total.get();
            }

            @Override
            public void add(long amount) {
                counted.addAndGet(amount);
            }
        };
        Share share = new FairShares(pool, 1000, 1).open();
        share.add(200);
        assertThat(share.room()).isEqualTo(100);

        total.set(200);

        assertThat(share.room()).isZero();
        assertThat(counted).hasValue(200);
    }

    private Share hoard() {
        Share share = shares.open();
        share.add(share.room());
        return share;
    }
}
