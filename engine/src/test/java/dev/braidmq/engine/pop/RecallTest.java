package dev.braidmq.engine.pop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.delay.Recall;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A delayed message is either recalled or delivered. */
class RecallTest extends WithPops {
    @ParameterizedTest
    @ValueSource(longs = {0, 23 * HOUR, 24 * HOUR - 500})
    void aRecallFindsItsTimerOnEveryLevelAndOutlastsAPowerCut(long waitedMillis) throws IOException {
        List<String> handles = new ArrayList<>();
        for (int id = 0; id < 1100; id++) {
            handles.add(send(TOPIC, 0, "", id, 24 * HOUR).recallHandle());
        }
        broker.commit();
        broker.cutPowerAndStart();
        skip(waitedMillis);

        assertThat(List.of(0, 1023, 1099)).allMatch(id -> recall(TOPIC, handles.get(id)) == Recall.RECALLED);
        assertThat(recall(TOPIC, handles.get(0))).isEqualTo(Recall.NOT_WAITING);
        broker.cutPowerAndStart();
        skip(24 * HOUR + 100);

        assertThat(drain()).hasSize(1097).doesNotContain(0, 1023, 1099);
        assertThat(recall(TOPIC, handles.get(1))).isEqualTo(Recall.TOO_LATE);
    }

    @Test
    void aHandleIsGoodOnlyForItsOwnTopic() {
        String handle = send(TOPIC, 0, "", 1, HOUR).recallHandle();
        assertThat(send("news", 0, "", 2, 0).recallHandle()).isNull();

        assertThat(recall("news", handle)).isEqualTo(Recall.NOT_WAITING);
        assertThatThrownBy(() -> recall(TOPIC, handle + "!")).hasMessageContaining("no recall handle");

        skip(HOUR + 100);
        assertThat(drain()).containsExactly(1);
    }

    private Recall recall(String topic, String handle) {
        Recall outcome = broker.await(broker.session().batches().recall(topic, handle));
        broker.commit();
        return outcome;
    }
}
