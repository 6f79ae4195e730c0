package dev.braidmq.rocketmq.grpc;

import apache.rocketmq.v2.Message;
import dev.braidmq.rocketmq.scenarios.WithRocketMq;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A base for tests that reach a new broker's gRPC port. */
abstract class WithGrpc extends WithRocketMq {
    private final List<AutoCloseable> opened = new ArrayList<>();

    @AfterEach
    final void closeGrpcClients() {
        opened.forEach(GrpcClients::closeInBackground);
    }

    final <T extends AutoCloseable> T keep(T client) {
        opened.add(client);
        return client;
    }

    final InetSocketAddress port() {
        return broker.address("rocketmq-grpc");
    }

    final GrpcSocket socket() {
        return keep(new GrpcSocket(port()));
    }

    static List<String> bodies(List<Message> messages) {
        return messages.stream()
                .map(message -> message.getBody().toStringUtf8())
                .toList();
    }
}
