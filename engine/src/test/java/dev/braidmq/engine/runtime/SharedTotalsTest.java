package dev.braidmq.engine.runtime;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SharedTotalsTest {
    private final SharedTotals totals =
            new MemoryBudget(HeapPlan.of(1 << 30), new MemoryLedger(), () -> 0, () -> false).totals();

    @Test
    void usersWhoRunManySearchesLeaveSomeToOthersUpToTheTotal() {
        begin("first", 16);
        assertThatThrownBy(() -> begin("first", 1)).hasMessageStartingWith("16 searches or bulk actions of this user");
        begin("second", 8);
        assertThatThrownBy(() -> begin("second", 1)).hasMessageStartingWith("8 searches");

        for (int user = 0; user < 4; user++) {
            begin("user" + user, 2);
        }
        assertThatThrownBy(() -> begin("last", 1)).hasMessageStartingWith("32 searches");

        totals.endJob("first");
        assertThatThrownBy(() -> begin("first", 1)).hasMessageStartingWith("15 searches");
        begin("last", 1);
    }

    private void begin(String user, int count) {
        for (int i = 0; i < count; i++) {
            totals.beginJob(user);
        }
    }
}
