package dev.braidmq.rocketmq;

import dev.braidmq.engine.Engine;
import dev.braidmq.net.CommitGate;
import dev.braidmq.net.Protocol;
import dev.braidmq.net.Tls;
import dev.braidmq.rocketmq.admin.BrokerRequests;
import dev.braidmq.rocketmq.admin.ClientRequests;
import dev.braidmq.rocketmq.admin.GroupRequests;
import dev.braidmq.rocketmq.admin.ProgressRequests;
import dev.braidmq.rocketmq.admin.QueryRequests;
import dev.braidmq.rocketmq.admin.RateRequests;
import dev.braidmq.rocketmq.admin.RouteRequests;
import dev.braidmq.rocketmq.admin.TopicRequests;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.connection.RocketMqConnection;
import dev.braidmq.rocketmq.connection.RocketMqOptions;
import dev.braidmq.rocketmq.connection.RocketMqServer;
import dev.braidmq.rocketmq.connection.TlsDetector;
import dev.braidmq.rocketmq.consumer.AssignmentRequests;
import dev.braidmq.rocketmq.consumer.MemberRequests;
import dev.braidmq.rocketmq.consumer.OffsetRequests;
import dev.braidmq.rocketmq.consumer.Pop;
import dev.braidmq.rocketmq.consumer.Pull;
import dev.braidmq.rocketmq.consumer.ReceiptRequests;
import dev.braidmq.rocketmq.consumer.RetryRequests;
import dev.braidmq.rocketmq.producer.RecallRequests;
import dev.braidmq.rocketmq.producer.ReplyRequests;
import dev.braidmq.rocketmq.producer.SendRequests;
import io.netty.channel.Channel;

/** Serves RocketMQ's remoting protocol, as name server and broker at once. */
public final class RocketMqProtocol implements Protocol {
    final RocketMqServer server;

    public RocketMqProtocol(Engine engine, CommitGate gate, RocketMqOptions options) {
        this.server = new RocketMqServer(engine, gate, options);
        Requests requests = server.requests;
        RouteRequests.addTo(requests);
        SendRequests.addTo(requests);
        ReplyRequests.addTo(requests);
        Pull.addTo(requests);
        Pop.addTo(requests);
        ReceiptRequests.addTo(requests);
        AssignmentRequests.addTo(requests);
        RecallRequests.addTo(requests);
        RetryRequests.addTo(requests);
        MemberRequests.addTo(requests);
        OffsetRequests.addTo(requests);
        QueryRequests.addTo(requests);
        TopicRequests.addTo(requests);
        GroupRequests.addTo(requests);
        ProgressRequests.addTo(requests);
        RateRequests.addTo(requests);
        ClientRequests.addTo(requests);
        BrokerRequests.addTo(requests);
    }

    /** Has clients move to the next leader, and says whether there are any. */
    boolean announceHandover() {
        return server.announceHandover();
    }

    @Override
    public void accept(Channel channel, boolean overLimit) {
        Tls tls = server.options.tls();
        if (tls != null) {
            channel.pipeline().addLast(new TlsDetector(tls));
        }
        Protocol.serve(new RocketMqConnection(server, channel, overLimit));
    }
}
