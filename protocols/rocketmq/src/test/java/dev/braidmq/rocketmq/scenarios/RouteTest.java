package dev.braidmq.rocketmq.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.body.ClusterInfo;
import org.apache.rocketmq.remoting.protocol.route.BrokerData;
import org.apache.rocketmq.remoting.protocol.route.TopicRouteData;
import org.junit.jupiter.api.Test;

/** Clients dial the address in a route, not the one that they were given. */
class RouteTest extends WithRocketMq {
    @Test
    void routesNameTheAddressThatTheClientReached() throws Exception {
        assertThat(addressesGiven()).containsExactly(address(), address());
    }

    @Test
    void advertisedHostTakesItsPlace() throws Exception {
        broker.set("advertise", "localhost");

        assertThat(addressesGiven())
                .containsOnly("localhost:" + broker.address("rocketmq").getPort());
    }

    @Test
    void advertisedPortIsInRoutesAndInIds() throws Exception {
        broker.set("advertise", "127.0.0.2").set("rocketmq-advertise-port", 19876);

        assertThat(addressesGiven()).containsOnly("127.0.0.2:19876");
        assertThat(MessageDecoder.decodeMessageId(
                                connect().send("a").getExtFields().get("msgId"))
                        .getAddress())
                .isEqualTo(new InetSocketAddress("127.0.0.2", 19876));
    }

    @Test
    void unknownTopicHasNoRoute() throws Exception {
        assertThat(connect().ask(Requests.route("absent")).getCode()).isEqualTo(ResponseCode.TOPIC_NOT_EXIST);
    }

    /** In a route, and in the cluster's description. */
    private List<String> addressesGiven() throws IOException {
        var socket = connect();
        socket.send("a");
        var route = TopicRouteData.decode(socket.ok(Requests.route("t")).getBody(), TopicRouteData.class);
        var cluster = ClusterInfo.decode(
                socket.ok(Requests.of(RequestCode.GET_BROKER_CLUSTER_INFO)).getBody(), ClusterInfo.class);
        return Stream.concat(route.getBrokerDatas().stream(), cluster.getBrokerAddrTable().values().stream())
                .map(BrokerData::selectBrokerAddr)
                .toList();
    }
}
