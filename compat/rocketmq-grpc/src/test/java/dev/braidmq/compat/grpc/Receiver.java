package dev.braidmq.compat.grpc;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.rocketmq.client.apis.ClientException;
import org.apache.rocketmq.client.apis.consumer.SimpleConsumer;
import org.apache.rocketmq.client.apis.message.MessageView;

/** A simple consumer, and ways to wait for its messages. */
record Receiver(SimpleConsumer consumer) {
    /** RocketMQ's proxy polls for no less. */
    static final Duration POLL = Duration.ofSeconds(5);

    /** RocketMQ's proxy hides a message for no less when it is received. */
    static final Duration SHORTEST = Duration.ofSeconds(10);

    static final Duration LONG = Duration.ofMinutes(10);

    MessageView next() {
        return take(1, LONG).get(0);
    }

    List<MessageView> take(int count, Duration invisible) {
        List<MessageView> taken = new ArrayList<>();
        Server.await().until(() -> {
            taken.addAll(consumer.receive(Math.min(count - taken.size(), 32), invisible));
            return taken.size() >= count;
        });
        return taken;
    }

    List<String> bodies(int count) {
        return take(count, LONG).stream().map(Server::body).toList();
    }

    /** Returns what one long poll brings. */
    List<String> poll() throws ClientException {
        return consumer.receive(32, LONG).stream().map(Server::body).toList();
    }
}
