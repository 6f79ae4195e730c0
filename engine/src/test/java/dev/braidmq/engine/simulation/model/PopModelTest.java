package dev.braidmq.engine.simulation.model;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.pop.Pops;
import dev.braidmq.engine.simulation.model.PopModel.Place;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The simulator's model of POP finds each kind of mistake. */
class PopModelTest {
    private static final Place FIRST = new Place(0, 0);
    private static final Place SECOND = new Place(0, 1);

    private final PopModel model = new PopModel(true);

    PopModelTest() {
        model.add(FIRST, "key");
        model.add(SECOND, "key");
        model.lease(FIRST, new PopLease(0, 100, 1), Set.of(), 0);
    }

    @Test
    void aDeliveryThatIsEarlyOutOfOrderOrMiscounted() {
        assertThatThrownBy(() -> model.lease(FIRST, new PopLease(99, 200, 2), Set.of(), 99))
                .isInstanceOf(Violation.class);
        assertThatThrownBy(() -> model.lease(SECOND, new PopLease(100, 200, 1), Set.of(), 100))
                .isInstanceOf(Violation.class);
        assertThatThrownBy(() -> model.lease(FIRST, new PopLease(100, 200, 1), Set.of(), 100))
                .hasMessageContaining("attempts");
        assertThatThrownBy(() -> model.bury(FIRST, 1, 100)).hasMessageContaining("given up after 1");
    }

    @Test
    void aReceiptThatIsWronglyTakenOrRefused() {
        assertThatThrownBy(() -> model.acknowledge(FIRST, 0, Pops.Outcome.STALE, false, 99))
                .hasMessageContaining("DONE");
        assertThatThrownBy(() -> model.acknowledge(FIRST, 0, Pops.Outcome.DONE, false, 100))
                .hasMessageContaining("STALE");
        assertThatThrownBy(() -> model.change(FIRST, 0, 0L, 100, 0)).hasMessageContaining("old receipt");
    }

    @Test
    void aMessageThatIsWithheldOrLeftOutOfTheLag() {
        assertThatThrownBy(() -> model.requireNothingFree(2, 0, 100)).hasMessageContaining("withheld");
        assertThatThrownBy(() -> model.requireNothingFree(1, 1, 0)).hasMessageContaining("lag");
    }
}
