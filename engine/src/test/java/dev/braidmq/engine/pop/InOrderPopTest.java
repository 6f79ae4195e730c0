package dev.braidmq.engine.pop;

import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.topic.TopicShape;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A group that reads in order gets each key's messages in turn, and a key that is stuck holds up no other. */
class InOrderPopTest extends WithPops {
    InOrderPopTest() {
        readsInOrder = true;
    }

    @ParameterizedTest
    @ValueSource(longs = {4096, Node.KEYSPACE_BYTES})
    void aStuckKeyHoldsUpOnlyItselfAcrossARestart(long cacheBytes) throws IOException {
        start(TestBroker.SMALL.withKeyCache(cacheBytes));
        send(0, "fifo-stuck", 0, 1500);
        send(0, "fifo-a", 1500, 1510);
        Got stuck = pop(ask -> {
                    ask.count = 1;
                    ask.invisibleMillis = HOUR;
                })
                .get(0);
        assertThat(drain()).isEqualTo(ids(1500, 1510));

        broker.cutPowerAndStart();
        send(0, "fifo-a", 1510, 1512);
        assertThat(drain()).containsExactly(1510, 1511);

        var waiting = poll(ask -> {
            ask.count = 2;
            ask.waitMillis = 30_000;
        });
        broker.run(100);
        acknowledgeAll(List.of(stuck));
        assertThat(idsOf(waiting.getNow(null))).containsExactly(1, 2);
        acknowledgeAll(waiting.join());
        assertThat(drain()).isEqualTo(ids(3, 1500));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyWaitsForAllOfItsLastBatchAndThenItsOldestComesAlone(boolean restarts) throws IOException {
        send(0, "fifo-a", 0, 4);
        List<Got> batch = pop(3);
        change(batch.get(0), 0);
        if (restarts) {
            broker.cutPowerAndStart();
        }
        assertThat(popAll()).isEmpty();

        skip(MINUTE);
        assertThat(popAll()).extracting(Got::id, Got::attempt).containsExactly(tuple(0, 2));
        skip(MINUTE);
        assertThat(popAll(ask -> ask.maxAttempts = 2))
                .extracting(Got::id, Got::attempt)
                .containsExactly(tuple(1, 2));
        assertThat(broker.session().partitions().extent(DEAD_LETTERS, 0).endOffset())
                .isOne();
    }

    @Test
    void messagesWithoutAKeyKeepTheOrderOfTheirPartition() {
        send(0, "", 0, 2);
        send(1, "", 2, 4);

        assertThat(idsOf(popAll(ask -> ask.count = 1))).containsExactly(0, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fifo-a", ""})
    void aKeyThatAWideningMovesStaysInOrder(String key) {
        send(1, key, 0, 2);
        Got first = pop(1).get(0);
        broker.session().partitions().declare(TOPIC, TopicShape.open(4));
        broker.node().stepClock(-1000);
        send(3, key, 2, 4);

        assertThat(pop(ask -> ask.partition = 3)).isEmpty();
        acknowledgeAll(List.of(first));
        assertThat(drain()).containsExactly(1, 2, 3);
    }

    @Test
    void aPurgeOrAResetFreesItsKeys() {
        send(0, "fifo-a", 0, 3);
        pop(1);
        broker.session().offsets().reset(GROUP, TOPIC, Map.of(0, 1L));
        assertThat(idsOf(pop(1))).containsExactly(1);

        broker.session().topics().purge(TOPIC);
        send(0, "fifo-a", 3, 4);
        assertThat(drain()).containsExactly(3);
    }
}
