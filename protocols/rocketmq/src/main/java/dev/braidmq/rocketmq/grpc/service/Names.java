package dev.braidmq.rocketmq.grpc.service;

import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.Resource;
import dev.braidmq.rocketmq.admin.RouteRequests;
import dev.braidmq.rocketmq.grpc.call.Failure;

/** The names in requests. As in RocketMQ's proxy, a resource's namespace is no part of its name. */
final class Names {
    /** The engine has a lower bound of its own. This one keeps what is refused short. */
    private static final int MAX_LENGTH = 1024;

    private Names() {}

    static String topic(Resource topic) {
        if (topic.getName().equals(RouteRequests.TEMPLATE_TOPIC)) {
            throw new Failure(Code.ILLEGAL_TOPIC, topic.getName() + " is only a template for new topics; use another");
        }
        return require(topic, Code.ILLEGAL_TOPIC, "topic");
    }

    static String group(Resource group) {
        return require(group, Code.ILLEGAL_CONSUMER_GROUP, "consumer group");
    }

    private static String require(Resource resource, Code code, String what) {
        if (resource.getName().isEmpty() || resource.getSerializedSize() > MAX_LENGTH) {
            throw new Failure(code, "the name of the " + what + " is empty or too long");
        }
        return resource.getName();
    }
}
