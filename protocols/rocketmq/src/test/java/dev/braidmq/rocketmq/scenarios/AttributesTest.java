package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.rocketmq.scenarios.Requests.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.subscription.SubscriptionGroupConfig;
import org.junit.jupiter.api.Test;

/** What mqadmin sets on a topic or a group is kept, or refused. */
class AttributesTest extends WithRocketMq {
    @Test
    void aTopicKeepsItsOrderFlagAndAttributes() throws Exception {
        var socket = connect();
        socket.ok(with(Requests.createTopic("t", 2), "attributes", "+message.type=FIFO,+queue.type=SimpleCQ"));
        socket.ok(with(Requests.createTopic("t", 2), "order", true, "attributes", "-queue.type"));
        restart();

        var kept = admin().getTopicConfig(address(), "t", PATIENCE_MILLIS);

        assertThat(kept.isOrder()).isTrue();
        assertThat(kept.getAttributes()).isEqualTo(Map.of("message.type", "FIFO"));
    }

    @Test
    void aTopicThatAsksForWhatBraidLacksIsNotMade() throws Exception {
        var socket = connect();
        for (var attribute :
                List.of("+cleanup.policy=COMPACTION", "+reserve.time=24", "+colour=red", "message.type", "+")) {
            assertThat(socket.ask(with(Requests.createTopic("t", 2), "attributes", attribute))
                            .getCode())
                    .as(attribute)
                    .isEqualTo(ResponseCode.SYSTEM_ERROR);
        }
        assertThat(socket.ask(with(Requests.createTopic("t", 2), "writeQueueNums", 1))
                        .getRemark())
                .contains("the same count");
        assertThat(socket.ask(Requests.route("t")).getCode()).isEqualTo(ResponseCode.TOPIC_NOT_EXIST);
    }

    @Test
    void aGroupKeepsItsSettingsAndHoldsItsMembersToThem() throws Exception {
        var settings = new SubscriptionGroupConfig();
        settings.setGroupName("g");
        settings.setConsumeBroadcastEnable(false);
        settings.setNotifyConsumerIdsChangedEnable(false);
        settings.setConsumeMessageOrderly(true);
        admin().createSubscriptionGroup(address(), settings, PATIENCE_MILLIS);
        restart();
        var kept = admin().getSubscriptionGroupConfig(address(), "g", PATIENCE_MILLIS);
        assertThat(kept.toString()).isEqualTo(settings.toString());

        var member = connect();
        member.send("a");
        member.ok(Requests.joinAsBroadcastConsumer("a"));
        assertThat(member.ask(Requests.pull("t", 0, "*")).getCode()).isEqualTo(ResponseCode.NO_PERMISSION);
        assertThat(member.sync()).isEmpty();

        settings.setRetryQueueNums(0);
        assertThatThrownBy(() -> admin().createSubscriptionGroup(address(), settings, PATIENCE_MILLIS))
                .hasMessageContaining("retryQueueNums");
    }
}
