package dev.braidmq.server.crossing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.fixture.Client;
import dev.braidmq.rocketmq.scenarios.RemotingSocket;
import dev.braidmq.rocketmq.scenarios.Requests;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import javax.net.SocketFactory;
import org.apache.rocketmq.remoting.protocol.filter.FilterAPI;
import org.apache.rocketmq.remoting.protocol.heartbeat.HeartbeatData;
import org.junit.jupiter.api.Test;

/** The limits of a vhost bound the clients of every protocol together. */
class TenantLimitsTest extends WithAllClients {
    @Test
    void aConnectionBeyondTheLimitIsToldWhyInItsOwnProtocol() throws Exception {
        String reason = "connection limit (1) is reached";
        broker.http().put("/api/vhost-limits/%2F/max-connections", Map.of("value", 1));
        Client holder = broker.client();

        assertThatThrownBy(() -> redis().get("k")).hasMessageStartingWith("ERR").hasMessageContaining(reason);
        assertThat(nsqAnswerTo("SUB t c\n")).contains(reason);
        try (var socket = rocketMq()) {
            assertThat(socket.ask(Requests.createTopic("t", 1)).getRemark()).contains(reason);
        }
        assertThat(broker.nsqHttp().send("POST", "/pub?topic=t", new byte[] {1}).body())
                .isEqualTo("OK");

        holder.connection().close();
        redis().auth("guest", "guest");
        redis().auth("guest", "guest");
        assertThat(redis().get("k")).isNull();
        assertThatThrownBy(broker::client).cause().hasMessageContaining(reason);
    }

    @Test
    void aTopicBeyondMaxQueuesIsRefused() throws Exception {
        String reason = "cannot declare topic 'new': queue limit in vhost '/' (0) is reached";
        broker.http().put("/api/vhost-limits/%2F/max-queues", Map.of("value", 0));

        assertThat(nsqAnswerTo("SUB new c\n")).contains(reason);
        assertThat(nsqAnswerTo("PUB new\n\0\0\0\1x")).contains(reason);
        assertThat(broker.nsqHttp()
                        .send("POST", "/pub?topic=new", new byte[] {1})
                        .body())
                .contains(reason);
        assertThat(broker.http().send("PUT", OWN + "/topics/%2F/new", Map.of()).refusal())
                .isEqualTo("400 " + reason);
        try (var socket = rocketMq()) {
            assertThat(socket.ask(Requests.createTopic("new", 4)).getRemark()).contains(reason);
        }
        assertThat(redis().rpush("list", "item")).isEqualTo(1);
    }

    @Test
    void aGroupsOwnTopicsWaitForRoomAndItsMessageStays() throws Exception {
        String limit = "/api/vhost-limits/%2F/max-queues";
        broker.http().put(limit, Map.of("value", 1));
        try (var socket = rocketMq()) {
            long address = Requests.address(socket.ask(Requests.send("t", new byte[1])));

            var join = Requests.joinAsConsumer("c", "*");
            var heartbeat = HeartbeatData.decode(join.getBody(), HeartbeatData.class);
            heartbeat
                    .getConsumerDataSet()
                    .iterator()
                    .next()
                    .getSubscriptionDataSet()
                    .add(FilterAPI.buildSubscriptionData("%RETRY%g", "*"));
            assertThat(socket.ask(Requests.withBody(join, heartbeat.encode())).getCode())
                    .isZero();
            for (var request : List.of(
                    Requests.sendBack(address, 0),
                    Requests.sendBack(address, -1),
                    Requests.send("%RETRY%g", new byte[1]))) {
                assertThat(socket.ask(request).getRemark()).contains("queue limit in vhost '/' (1) is reached");
            }
            assertThat(broker.http().get(OWN + "/topics")).hasSize(1);

            broker.http().put(limit, Map.of("value", 2));
            assertThat(socket.ask(Requests.sendBack(address, 0)).getCode()).isZero();
        }
    }

    private RemotingSocket rocketMq() throws IOException {
        return new RemotingSocket(SocketFactory.getDefault(), broker.address("rocketmq"));
    }
}
