package dev.braidmq.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.state.UpgradeState;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Format 1 appended a retry with its first time. A search by time must skip nothing in what it wrote. */
class UnorderedTimesTest {
    private static final int COUNT = 3000;

    @Test
    void aSearchFindsTheFirstEntryOfATimeInOldAndNewEntriesAfterARestartToo() throws IOException {
        TestBroker broker = new TestBroker();
        broker.declare("q");
        broker.publish("q", 0, 1);
        Sequence lane = laneOf(broker);
        Entry first = lane.tailEntry(0);
        long startMillis = first.timeMillis();
        // Every other entry is a retry, and so is the last of each page.
        for (int offset = 1; offset < COUNT; offset++) {
            lane.appendUnordered(offset, first.moved(startMillis + (offset % 2 == 0 ? offset : 0), 0, 0));
        }
        broker.engine()
                .features
                .recorder
                .record(new UpgradeState.Finished(broker.engine().state.upgrade()));
        broker.node().jump(2 * COUNT);
        broker.publish("q", 1, 2);
        broker.stop();
        broker.start();

        for (int offset : new int[] {0, 2, 1024, COUNT - 2, COUNT}) {
            assertThat(offsetAt(broker, startMillis + offset)).isEqualTo(offset);
        }
        assertThat(offsetAt(broker, startMillis + 3 * COUNT)).isEqualTo(COUNT + 1);
    }

    private static Sequence laneOf(TestBroker broker) {
        return broker.session().queues().require("q").sequences().get(0);
    }

    private static long offsetAt(TestBroker broker, long timeMillis) throws IOException {
        SequenceReader reader = broker.engine().store.reader(laneOf(broker), () -> {});
        long offset = reader.offsetAt(timeMillis);
        for (int loads = 0; offset < 0 && loads < 10; loads++) {
            broker.run(0);
            offset = reader.offsetAt(timeMillis);
        }
        return offset;
    }
}
