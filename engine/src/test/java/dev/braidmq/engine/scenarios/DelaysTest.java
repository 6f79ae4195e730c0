package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.backlog.Peek;
import dev.braidmq.engine.backlog.Selection;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.value.Address;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DelaysTest {
    private static final long WEEK_MILLIS = Duration.ofDays(7).toMillis();

    private final TestBroker broker = new TestBroker(new SimulatedDisk(1), TestBroker.options(0, 1 << 20, 5000));

    DelaysTest() throws IOException {
        broker.declareDelayed("later");
    }

    /** Ten weeks are more milliseconds than 32 bits hold. */
    @Test
    void delaysOfWeeksSurviveRestartsAndNoneIsEarly() throws IOException {
        for (int id = 0; id < 100_000; id++) {
            broker.publish("later", "", TestMessage.of(id, 10).delayedBy((1 + id % 10) * WEEK_MILLIS));
        }
        broker.commit();

        for (int week = 0; week < 10; week++) {
            broker.cutPowerAndStart();
            broker.node()
                    .jump(Node.START_MILLIS
                            + (week + 1) * WEEK_MILLIS
                            - 200
                            - broker.node().nowMillis());
            broker.run(199);
            assertThat(broker.count("later")).isZero();

            broker.run(50);
            List<Integer> due = IntStream.iterate(week, id -> id < 100_000, id -> id + 10)
                    .boxed()
                    .toList();
            assertThat(broker.drain("later").ids).isEqualTo(due);
        }
    }

    @Test
    void messagesThatFallDueTogetherAreReadTogether() throws IOException {
        for (int id = 0; id < 50; id++) {
            broker.publish("later", "", TestMessage.of(id, 10).delayedBy(1000));
        }
        broker.commit();
        broker.stop();
        broker.start();
        broker.run(900);
        List<String> reads = new ArrayList<>();
        broker.disk.setHook((step, name) -> {
            if (step == SimulatedDisk.Step.READ) {
                reads.add(name);
            }
        });

        broker.run(200);

        assertThat(broker.count("later")).isEqualTo(50);
        assertThat(reads).hasSize(1);
    }

    @Test
    void countsDelayedMessagesWithoutReadingAny() throws IOException {
        for (int id = 0; id < 20_000; id++) {
            broker.publish("later", "", TestMessage.of(id, 10).delayedBy(id < 500 ? 1000 : WEEK_MILLIS));
        }
        broker.run(2000);
        broker.stop();
        broker.start();
        broker.disk.setHook((step, name) -> {
            throw new AssertionError(step + " of " + name);
        });

        assertThat(broker.session().exchanges().delayedCount("later")).isEqualTo(19_500);
    }

    @Test
    void aPeekFindsItsOwnAmongOthersOnDiskWithoutReadingThemAndLeavesThemWaiting() throws IOException {
        broker.declareDelayed("other");
        for (int id = 0; id < 20_000; id++) {
            broker.publish(
                    id % 5000 == 0 ? "later" : "other",
                    "",
                    TestMessage.of(id, 10).delayedBy(WEEK_MILLIS));
        }
        broker.commit();
        broker.cutPowerAndStart();
        List<Integer> seen = new ArrayList<>();

        Peek.Page page = peek(null, Integer.MAX_VALUE, seen);

        assertThat(seen).containsExactly(0, 5000, 10_000, 15_000);
        assertThat(page.looked()).isEqualTo(4);
        assertThat(page.atEnd()).isTrue();
        assertThat(broker.session().exchanges().delayedCount("later")).isEqualTo(4);
    }

    @Test
    void pagesMissNoMessageWhoseTimerMovesBetweenThem() {
        long hourMillis = 3_600_000;
        for (int id = 0; id < 100; id++) {
            broker.publish("later", "", TestMessage.of(id, 10).delayedBy(hourMillis + (99 - id) * 37L));
        }
        List<Integer> seen = new ArrayList<>();

        Peek.Page page = peek(null, 10, seen);
        for (long leftMillis = hourMillis; !page.atEnd(); leftMillis -= leftMillis * 9 / 10) {
            broker.run(leftMillis * 9 / 10);
            page = peek(page.next(), 10, seen);
        }

        assertThat(seen).containsAll(TestBroker.ids(0, 100)).hasSizeGreaterThan(100);
        assertThat(broker.count("later")).isZero();
    }

    private Peek.Page peek(String position, int limit, List<Integer> seen) {
        int before = seen.size();
        Peek.Start start = new Peek.Start(position, false, null, 0);
        return broker.await(broker.session()
                .backlogs()
                .peekDelayed(Address.parse("exchange:later"), start, Selection.ALL, (delivery, id, dueMillis) -> {
                    seen.add(TestMessage.in(delivery.message().envelope()).id());
                    return seen.size() - before < limit;
                }));
    }
}
