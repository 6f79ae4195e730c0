package dev.braidmq.rocketmq.grpc.service;

import apache.rocketmq.v2.Address;
import apache.rocketmq.v2.AddressScheme;
import apache.rocketmq.v2.Assignment;
import apache.rocketmq.v2.Broker;
import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.Endpoints;
import apache.rocketmq.v2.MessageQueue;
import apache.rocketmq.v2.MessageType;
import apache.rocketmq.v2.Permission;
import apache.rocketmq.v2.QueryAssignmentRequest;
import apache.rocketmq.v2.QueryAssignmentResponse;
import apache.rocketmq.v2.QueryRouteRequest;
import apache.rocketmq.v2.QueryRouteResponse;
import apache.rocketmq.v2.Resource;
import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.pop.PopRequest;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.Value;
import dev.braidmq.rocketmq.connection.RocketMqOptions;
import dev.braidmq.rocketmq.grpc.call.Call;
import dev.braidmq.rocketmq.grpc.call.Failure;
import dev.braidmq.rocketmq.message.OwnTopics;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;

/**
 * Where a topic's queues are. They are at the endpoints that the client was given, so it can dial them whatever is in
 * between, and goes over to another of those by itself.
 */
final class Routes {
    /** As many as a remoting producer asks for. */
    static final int QUEUES_IF_NEW = 4;

    /** Each queue repeats them. */
    private static final int MAX_ENDPOINTS_BYTES = 1024;

    private static final List<MessageType> ALL_TYPES =
            List.of(MessageType.NORMAL, MessageType.FIFO, MessageType.DELAY, MessageType.TRANSACTION);

    private Routes() {}

    static void route(Call call, QueryRouteRequest request) {
        String topic = Names.topic(request.getTopic());
        TopicShape shape = shapeOf(call.session(), topic);
        MessageQueue.Builder queue = queueOf(call, request.getTopic(), request.getEndpoints(), shape);
        QueryRouteResponse.Builder response = QueryRouteResponse.newBuilder().setStatus(Failure.OK);
        for (int id = 0; id < shape.partitions(); id++) {
            response.addMessageQueues(queue.setId(id));
        }
        call.answer(response.build());
    }

    /** Every consumer gets the whole topic. The engine keeps a message group in order, whoever asks. */
    static void assign(Call call, QueryAssignmentRequest request) {
        Names.group(request.getGroup());
        TopicShape shape = shapeOf(call.session(), Names.topic(request.getTopic()));
        if (!shape.readable()) {
            throw new Failure(Code.FORBIDDEN, "the topic is closed to consumers");
        }
        MessageQueue.Builder queue = queueOf(call, request.getTopic(), request.getEndpoints(), shape);
        call.answer(QueryAssignmentResponse.newBuilder()
                .setStatus(Failure.OK)
                .addAssignments(Assignment.newBuilder().setMessageQueue(queue.setId(PopRequest.ANY_PARTITION)))
                .build());
    }

    /** Returns the types of message that a topic takes, which are all unless it has been given one. */
    static List<MessageType> typesOf(Session session, String topic) {
        Value type = session.partitions().attributes(topic).get("message.type");
        for (MessageType one : ALL_TYPES) {
            if (type != null && type.show().equals(one.name())) {
                return List.of(one);
            }
        }
        return ALL_TYPES;
    }

    /** A topic that the user could make has a shape before it exists, since the first send makes it. */
    static TopicShape shapeOf(Session session, String topic) {
        Optional<TopicShape> shape = session.partitions().shape(topic);
        if (shape.isPresent()) {
            return shape.get();
        } else if (OwnTopics.NAMES.ownerOf(topic) != null) {
            return TopicShape.open(1);
        } else if (session.rights().may(Right.CONFIGURE, topic)) {
            return TopicShape.open(QUEUES_IF_NEW);
        }
        throw new Failure(Code.TOPIC_NOT_FOUND, "there is no topic '" + topic + "' that this user may read or write");
    }

    private static MessageQueue.Builder queueOf(Call call, Resource topic, Endpoints given, TopicShape shape) {
        if (given.getSerializedSize() > MAX_ENDPOINTS_BYTES) {
            throw new Failure(
                    Code.ILLEGAL_ACCESS_POINT, "the endpoints may have at most " + MAX_ENDPOINTS_BYTES + " bytes");
        }
        Permission ifReadable = shape.writable() ? Permission.READ_WRITE : Permission.READ;
        Permission otherwise = shape.writable() ? Permission.WRITE : Permission.NONE;
        return MessageQueue.newBuilder()
                .setTopic(topic)
                .setPermission(shape.readable() ? ifReadable : otherwise)
                .addAllAcceptMessageTypes(typesOf(call.session(), topic.getName()))
                .setBroker(Broker.newBuilder()
                        .setName(RocketMqOptions.BROKER)
                        .setEndpoints(given.getAddressesCount() > 0 ? given : endpointsOf(call.reached())));
    }

    private static Endpoints endpointsOf(InetSocketAddress address) {
        return Endpoints.newBuilder()
                .setScheme(address.getAddress().getAddress().length == 4 ? AddressScheme.IPv4 : AddressScheme.IPv6)
                .addAddresses(Address.newBuilder()
                        .setHost(NetUtil.toAddressString(address.getAddress()))
                        .setPort(address.getPort()))
                .build();
    }
}
