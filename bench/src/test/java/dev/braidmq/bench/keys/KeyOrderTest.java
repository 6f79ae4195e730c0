package dev.braidmq.bench.keys;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class KeyOrderTest {
    private final KeyOrder order = new KeyOrder(2);

    @Test
    void keysMayOverlapEachOther() {
        order.begin(0, 0);
        handle(1, 0);
        order.end(0, 0);
        handle(0, 1);

        assertThat(order.faults()).isZero();
    }

    @Test
    void aGapARepeatAndAnOverlapAreFaults() {
        handle(0, 1);
        handle(0, 1);
        order.begin(1, 0);
        handle(1, 1);

        assertThat(order.faults()).isEqualTo(3);
    }

    private void handle(int key, int number) {
        order.begin(key, number);
        order.end(key, number);
    }
}
