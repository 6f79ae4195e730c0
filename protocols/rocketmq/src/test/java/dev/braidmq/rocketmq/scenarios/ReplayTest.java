package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.protocol.admin.TopicOffset;
import org.junit.jupiter.api.Test;

/** What an operator sees of a group, and moving it back. */
class ReplayTest extends WithRocketMq {
    @Test
    void lagIsWhatTheGroupHasNotCommitted() throws Exception {
        var queues = createTopic(2);
        send(numbers(0, 6));
        var consumer = push(new Arrivals());
        consumer.start();
        awaitNoLag(consumer);
        assertThat(admin().getConsumerConnectionList(address(), "g", PATIENCE_MILLIS)
                        .getConnectionSet())
                .singleElement()
                .matches(connection -> connection.getClientId().equals(consumer.buildMQClientId()));

        hangUp();
        eventually(() -> assertThatThrownBy(() -> admin().getConsumerConnectionList(address(), "g", PATIENCE_MILLIS))
                .isInstanceOf(MQBrokerException.class));
        for (var body : numbers(0, 7)) {
            producer().send(message(body), queues.get(0));
        }

        assertThat(lags()).containsExactlyInAnyOrder(7L, 0L);
        assertThat(admin().getTopicStatsInfo(address(), "t", PATIENCE_MILLIS)
                        .getOffsetTable()
                        .values())
                .map(TopicOffset::getMaxOffset)
                .containsExactlyInAnyOrder(10L, 3L);
    }

    @Test
    void runningGroupReplaysFromATimeWithoutWaitingForANewMessage() throws Exception {
        var queue = createTopic(1).get(0);
        long cut = sendThreeOldAndTwoNew();
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.start();
        awaitNoLag(consumer);

        assertThat(reset(cut)).isEqualTo(Map.of(queue, 3L));

        assertThat(arrivals.bodies(7)).containsExactly("0", "1", "2", "3", "4", "3", "4");
    }

    @Test
    void stoppedGroupReplaysWhenItReturns() throws Exception {
        createTopic(1);
        long cut = sendThreeOldAndTwoNew();
        connect().ok(Requests.commit(5));

        reset(cut);
        restart();

        assertThat(lags()).containsExactly(2L);
        assertThat(listen().bodies(2)).containsExactly("3", "4");
    }

    @Test
    void commitThatWasOnItsWayDoesNotUndoAReset() throws Exception {
        createTopic(1);
        long cut = sendThreeOldAndTwoNew();
        var member = connect();
        member.ok(Requests.joinAsConsumer("a", "*"));
        member.ok(Requests.commit(5));

        reset(cut);
        member.tell(Requests.commit(5));
        member.sync();
        restart();

        assertThat(lags()).containsExactly(2L);
    }

    @Test
    void resetToTheEndSkipsTheBacklog() throws Exception {
        var queue = createTopic(1).get(0);
        sendThreeOldAndTwoNew();
        connect().ok(Requests.commit(1));

        assertThat(reset(-1)).isEqualTo(Map.of(queue, 5L));
        assertThat(lags()).containsExactly(0L);
    }

    @Test
    @SuppressWarnings("deprecation")
    void offsetsAreFoundByTime() throws Exception {
        var queue = createTopic(1).get(0);
        long cut = sendThreeOldAndTwoNew();

        assertThat(producer().searchOffset(queue, 0)).isZero();
        assertThat(producer().searchOffset(queue, cut - 1)).isEqualTo(3);
        assertThat(producer().searchOffset(queue, cut)).isEqualTo(3);
        assertThat(producer().searchOffset(queue, cut + 1)).isEqualTo(5);
        assertThat(List.of(producer().minOffset(queue), producer().maxOffset(queue)))
                .containsExactly(0L, 5L);
    }

    /** Returns the time of the new ones. */
    private long sendThreeOldAndTwoNew() throws Exception {
        send(numbers(0, 3));
        broker.advance(ofSeconds(1));
        send(numbers(3, 5));
        return broker.clock().millis();
    }

    private Map<MessageQueue, Long> reset(long timeMillis) throws Exception {
        return admin().invokeBrokerToResetOffset(address(), "t", "g", timeMillis, true, PATIENCE_MILLIS);
    }
}
