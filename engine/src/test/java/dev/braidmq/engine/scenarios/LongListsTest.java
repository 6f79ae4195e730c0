package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.Lists;
import dev.braidmq.engine.keyspace.NotLoaded;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.value.Text;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lists whose chunks and values have left memory behave as a plain list does, through edits at any depth. */
class LongListsTest {
    private static final Bytes KEY = Bytes.of("jobs");

    private final List<String> model = new ArrayList<>();

    private TestBroker broker;
    private Keys keys;
    private int waits;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void aListAgreesWithItsModel(long seed) throws IOException {
        Random random = new Random(seed);
        broker = new TestBroker(
                new SimulatedDisk(seed),
                TestBroker.options(0, TestBroker.SEGMENT_BYTES, 500 * (int) seed * (int) seed));
        keys = broker.session().keys();
        for (int step = 1; step <= 3000; step++) {
            edit(random);
            broker.commit();
            if (step % 600 == 0) {
                broker.run(TestBroker.RECLAIM_MILLIS);
                broker.cutPowerAndStart();
                keys = broker.session().keys();
                assertThat(texts(run(lists -> lists.range(KEY, 0, Long.MAX_VALUE))))
                        .isEqualTo(model);
            }
        }
        assertThat(waits).as("commands that waited for the disk").isPositive();

        assertThat(texts(run(lists -> lists.pop(KEY, Side.LEFT, Long.MAX_VALUE))))
                .isEqualTo(model);
        assertThat(keys.size()).isZero();
        assertThat(keys.datasetBytes()).isZero();
    }

    @Test
    void theFirstSearchTakesManyTurnsAndLaterOnesReadNothing() throws IOException {
        startWithItems(600);

        assertThat(find("absent")).isEmpty();
        assertThat(waits).as("more than a command may wait for the disk alone").isGreaterThan(8);
        waits = 0;

        assertThat(find("absent")).isEmpty();
        assertThat(waits).isZero();
        for (int index = 0; index < model.size(); index += 7) {
            assertThat(find(model.get(index))).containsExactly((long) index);
        }
    }

    @Test
    void aListWithMoreChunksThanThereAreFiltersIsSearchedWhole() throws IOException {
        startWithItems(6000);

        for (long millis : new long[] {0, 0, 20_000}) {
            broker.run(millis);
            for (int index : new int[] {5990, 3, 3001}) {
                assertThat(find(model.get(index))).containsExactly((long) index);
            }
        }
    }

    /** Every other item is small enough to be in its chunk. None is in memory afterwards. */
    private void startWithItems(int count) throws IOException {
        broker = new TestBroker();
        keys = broker.session().keys();
        for (int index = 0; index < count; index++) {
            String value = ("job" + index + " ").repeat(index % 2 == 0 ? 1 : 20);
            model.add(value);
            run(lists -> lists.push(KEY, Side.RIGHT, Text.encode(value)));
            broker.commit();
        }
        broker.stop();
        broker.start();
        keys = broker.session().keys();
    }

    private List<Long> find(String value) {
        return run(lists -> lists.search(KEY, Text.encode(value), Side.LEFT, 0, Long.MAX_VALUE, Long.MAX_VALUE));
    }

    private void edit(Random random) {
        String value =
                ("v" + random.nextInt(40) + " ").repeat(List.of(1, 60, 60, 900).get(random.nextInt(4)));
        byte[] bytes = Text.encode(value);
        Side side = random.nextBoolean() ? Side.LEFT : Side.RIGHT;
        int size = model.size();
        int index = random.nextInt(size + 1);
        switch (size < 5 ? 0 : random.nextInt(14)) {
            case 8 -> assertThat(texts(run(lists -> lists.pop(KEY, side, 2)))).containsExactly(take(side), take(side));
            case 9 -> {
                run(lists -> lists.insert(KEY, index, bytes));
                model.add(index, value);
            }
            case 10 -> {
                run(lists -> lists.set(KEY, index % size, bytes));
                model.set(index % size, value);
            }
            case 11 -> {
                long removed = run(lists -> lists.remove(KEY, bytes, side, 2));
                assertThat(removed).isEqualTo(Math.min(2, Collections.frequency(model, value)));
                for (int i = 0; i < removed; i++) {
                    model.remove(side == Side.LEFT ? model.indexOf(value) : model.lastIndexOf(value));
                }
            }
            case 12 -> {
                String moved = take(side);
                assertThat(Text.decode(run(lists -> lists.move(KEY, side, KEY, Side.LEFT))))
                        .isEqualTo(moved);
                model.add(0, moved);
            }
            case 13 ->
                assertThat(texts(run(lists -> lists.range(KEY, index, index + 9))))
                        .isEqualTo(model.subList(index, Math.min(size, index + 9)));
            default -> {
                run(lists -> lists.push(KEY, side, bytes));
                model.add(side == Side.LEFT ? 0 : size, value);
            }
        }
    }

    private String take(Side side) {
        return model.remove(side == Side.LEFT ? 0 : model.size() - 1);
    }

    private <T> T run(Function<Lists, T> command) {
        while (true) {
            keys.begin(true);
            try {
                return command.apply(keys.lists());
            } catch (NotLoaded cold) {
                cold.load(() -> waits++);
            } finally {
                keys.end();
            }
            broker.run(0);
        }
    }

    private static List<String> texts(List<byte[]> values) {
        return values.stream().map(Text::decode).toList();
    }
}
