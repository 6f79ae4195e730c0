package dev.braidmq.rocketmq.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.remoting.protocol.RemotingSerializable;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.admin.ConsumeStats;
import org.apache.rocketmq.remoting.protocol.admin.TopicStatsTable;
import org.apache.rocketmq.remoting.protocol.body.BrokerStatsData;
import org.apache.rocketmq.remoting.protocol.body.ConsumeStatsList;
import org.apache.rocketmq.remoting.protocol.body.KVTable;
import org.apache.rocketmq.remoting.protocol.body.QueryConsumeTimeSpanBody;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The rates, totals and lags that tools show. */
class StatisticsTest extends WithRocketMq {
    private RemotingSocket socket;

    @BeforeEach
    void createTopicAndGroup() throws Exception {
        socket = connect();
        socket.ok(Requests.createTopic("t", 1));
        socket.ok(Requests.commit(0));
    }

    @Test
    void ratesAreThoseOfTheLastMinuteAndSumsOutlastIt() throws Exception {
        sendSome(4);
        socket.ok(Requests.pull("t", 0, "*"));
        broker.advance(Duration.ofSeconds(20));

        assertThat(put().getStatsMinute().getTps()).isEqualTo(0.2);
        assertThat(got().getStatsMinute().getTps()).isEqualTo(0.2);
        assertThat(ask(TopicStatsTable.class, RequestCode.GET_TOPIC_STATS_INFO, "topic", "t")
                        .getTopicPutTps())
                .isEqualTo(0.2);
        assertThat(progressOf("g").getConsumeTps()).isEqualTo(0.2);

        broker.advance(Duration.ofMinutes(1));
        assertThat(List.of(sums(put()), sums(got()))).containsOnly(List.of(0L, 4L, 4L));
        assertThat(progressOf("g").getConsumeTps()).isZero();

        broker.advance(Duration.ofHours(2));
        sendSome(1);
        socket.ok(Requests.pull("t", 4, "*"));
        assertThat(List.of(sums(put()), sums(got()))).containsOnly(List.of(1L, 1L, 5L));

        broker.advance(Duration.ofHours(23));
        assertThat(List.of(sums(put()), sums(got()))).containsOnly(List.of(0L, 0L, 1L));
    }

    @Test
    void theBrokersTotalsAreNotedAtMidnight() throws Exception {
        sendSome(2);
        broker.advance(Duration.ofDays(1));
        sendSome(1);

        assertThat(ask(KVTable.class, RequestCode.GET_BROKER_RUNTIME_INFO).getTable())
                .containsAllEntriesOf(Map.of(
                        "msgPutTotalYesterdayMorning",
                        "0",
                        "msgPutTotalTodayMorning",
                        "2",
                        "msgPutTotalTodayNow",
                        "3"));
    }

    @Test
    void lagIsGivenInTimeAndForAllGroups() throws Exception {
        sendSome(1);
        broker.advance(Duration.ofSeconds(1));
        sendSome(2);
        socket.ok(Requests.commit(1));
        broker.advance(Duration.ofSeconds(7));

        var span = ask(QueryConsumeTimeSpanBody.class, RequestCode.QUERY_CONSUME_TIME_SPAN, "topic", "t", "group", "g")
                .getConsumeTimeSpanSet()
                .get(0);
        assertThat(span.getDelayTime()).isEqualTo(7000);
        assertThat(span.getConsumeTimeStamp())
                .isEqualTo(span.getMinTimeStamp())
                .isEqualTo(span.getMaxTimeStamp() - 1000);
        assertThat(ask(ConsumeStatsList.class, RequestCode.GET_BROKER_CONSUME_STATS, "isOrder", false)
                        .getTotalDiff())
                .isEqualTo(2);
        assertThat(ask(ConsumeStatsList.class, RequestCode.GET_BROKER_CONSUME_STATS, "isOrder", true)
                        .getTotalDiff())
                .isZero();
    }

    @Test
    void aNewGroupIsGivenAnothersOffsets() throws Exception {
        sendSome(3);
        socket.ok(Requests.commit(1));

        socket.ok(Requests.of(RequestCode.CLONE_GROUP_OFFSET, "srcGroup", "g", "destGroup", "copy"));

        assertThat(progressOf("copy").computeTotalDiff()).isEqualTo(2);
        assertThat(socket.ask(Requests.of(RequestCode.CLONE_GROUP_OFFSET, "srcGroup", "absent", "destGroup", "copy"))
                        .getCode())
                .isEqualTo(ResponseCode.SUBSCRIPTION_GROUP_NOT_EXIST);
    }

    /** The broker may have closed an earlier connection as idle, so each step has its own. */
    private void sendSome(int count) throws IOException {
        socket = connect();
        for (int i = 0; i < count; i++) {
            socket.ok(Requests.send("t", "m".getBytes(UTF_8)));
        }
    }

    private BrokerStatsData put() throws IOException {
        return statistics("TOPIC_PUT_NUMS", "t");
    }

    private BrokerStatsData got() throws IOException {
        return statistics("GROUP_GET_NUMS", "t@g");
    }

    private BrokerStatsData statistics(String name, String key) throws IOException {
        return ask(BrokerStatsData.class, RequestCode.VIEW_BROKER_STATS_DATA, "statsName", name, "statsKey", key);
    }

    private ConsumeStats progressOf(String group) throws IOException {
        return ask(ConsumeStats.class, RequestCode.GET_CONSUME_STATS, "consumerGroup", group);
    }

    private <T> T ask(Class<T> body, int code, Object... fields) throws IOException {
        return RemotingSerializable.decode(
                connect().ok(Requests.of(code, fields)).getBody(), body);
    }

    private static List<Long> sums(BrokerStatsData data) {
        return List.of(
                data.getStatsMinute().getSum(),
                data.getStatsHour().getSum(),
                data.getStatsDay().getSum());
    }
}
