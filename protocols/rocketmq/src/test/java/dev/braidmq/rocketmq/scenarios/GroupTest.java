package dev.braidmq.rocketmq.scenarios;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.body.LockBatchResponseBody;
import org.apache.rocketmq.remoting.protocol.header.GetConsumerListByGroupResponseBody;
import org.apache.rocketmq.remoting.protocol.route.TopicRouteData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** Who is in a group, who is told of a change, and who holds each queue's lock. */
class GroupTest extends WithRocketMq {
    private RemotingSocket first;
    private RemotingSocket second;
    private MessageQueue queue;

    @BeforeEach
    void joinOne() throws Exception {
        first = connect();
        second = connect();
        first.ok(Requests.createTopic("t", 1));
        var route = TopicRouteData.decode(first.ok(Requests.route("t")).getBody(), TopicRouteData.class);
        queue = new MessageQueue("t", route.getBrokerDatas().get(0).getBrokerName(), 0);
        first.ok(Requests.joinAsConsumer("a", "red"));
        for (var unused : first.sync()) {
            awaitNotice();
        }
    }

    @Test
    void membersAreToldAtOnceOfAJoinAndALeaveButNotOfAHeartbeat() throws Exception {
        second.ok(Requests.joinAsConsumer("b", "red"));
        awaitNotice();
        assertThat(members()).containsExactlyInAnyOrder("a", "b");

        second.ok(Requests.joinAsConsumer("b", "red"));
        assertThat(first.sync()).isEmpty();

        second.ok(Requests.of(RequestCode.UNREGISTER_CLIENT, "clientID", "b", "consumerGroup", "g"));
        awaitNotice();
        assertThat(members()).containsExactly("a");
    }

    @Test
    void clientKilledDuringALongPullLeavesItsGroupAtOnce() throws Exception {
        second.ok(Requests.joinAsConsumer("b", "red"));
        awaitNotice();
        second.post(Requests.longPull(0, "red"));
        second.sync();

        second.close();

        awaitNotice();
        assertThat(members()).containsExactly("a");
    }

    @Test
    void clientThatReconnectsStaysAMemberWhenItsOldConnectionEnds() throws Exception {
        second.ok(Requests.joinAsConsumer("a", "red"));
        assertThat(members()).containsExactly("a");

        first.write(new byte[] {-1, -1, -1, -1, 0, 0, 0, 0}).awaitClose();

        assertThat(members()).containsExactly("a");
    }

    @Test
    void lockHasOneHolderUntilItIsGivenUpOrLapses() throws Exception {
        assertThat(lock(first, "a")).isTrue();
        second.ok(Requests.locking(RequestCode.UNLOCK_BATCH_MQ, "b", queue));
        assertThat(lock(second, "b")).isFalse();

        broker.advance(ofSeconds(40));
        assertThat(lock(first, "a")).isTrue();
        broker.advance(ofSeconds(40));
        assertThat(lock(second, "b")).isFalse();
        broker.advance(ofSeconds(21));
        assertThat(lock(second, "b")).isTrue();

        second.ok(Requests.locking(RequestCode.UNLOCK_BATCH_MQ, "b", queue));
        assertThat(lock(first, "a")).isTrue();
    }

    @Test
    void membersThatSubscribeToDifferentTagsAreNamedInTheLogOnce() throws Exception {
        var log = new ListAppender<ILoggingEvent>();
        var logger = (Logger) LoggerFactory.getLogger("dev.braidmq");
        log.start();
        logger.addAppender(log);
        try {
            for (int i = 0; i < 3; i++) {
                second.ok(Requests.joinAsConsumer("b", "blue"));
                first.ok(Requests.joinAsConsumer("a", "red"));
            }
        } finally {
            logger.detachAppender(log);
        }

        assertThat(log.list)
                .filteredOn(event -> event.getLevel().equals(Level.WARN))
                .map(ILoggingEvent::getFormattedMessage)
                .singleElement(STRING)
                .contains("red", "blue");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void lockLastsItsMinuteWhenTheClockIsSet(int hours) throws Exception {
        assertThat(lock(first, "a")).isTrue();

        broker.clock().step(Duration.ofHours(hours));
        broker.advance(ofSeconds(59));
        assertThat(lock(second, "b")).isFalse();

        broker.advance(ofSeconds(2));
        assertThat(lock(second, "b")).isTrue();
    }

    private void awaitNotice() throws IOException {
        var notice = first.notice(RequestCode.NOTIFY_CONSUMER_IDS_CHANGED);
        assertThat(notice.isOnewayRPC()).isTrue();
        assertThat(notice.getExtFields()).containsEntry("consumerGroup", "g");
    }

    private List<String> members() throws IOException {
        var answer = connect().ok(Requests.of(RequestCode.GET_CONSUMER_LIST_BY_GROUP, "consumerGroup", "g"));
        return GetConsumerListByGroupResponseBody.decode(answer.getBody(), GetConsumerListByGroupResponseBody.class)
                .getConsumerIdList();
    }

    private boolean lock(RemotingSocket socket, String clientId) throws IOException {
        var answer = socket.ok(Requests.locking(RequestCode.LOCK_BATCH_MQ, clientId, queue));
        return LockBatchResponseBody.decode(answer.getBody(), LockBatchResponseBody.class)
                .getLockOKMQSet()
                .contains(queue);
    }
}
