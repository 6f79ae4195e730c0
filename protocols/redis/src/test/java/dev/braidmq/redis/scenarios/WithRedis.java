package dev.braidmq.redis.scenarios;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.admin.AdminDescriptor;
import dev.braidmq.amqp.AmqpDescriptor;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.redis.RedisDescriptor;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A base for tests that reach a new broker's Redis port through bare sockets. */
abstract class WithRedis {
    static final Protocols PROTOCOLS = Protocols.of(new RedisDescriptor(), new AmqpDescriptor(), new AdminDescriptor());

    @RegisterExtension
    final TestBroker broker = new TestBroker(PROTOCOLS);

    private final List<RespSocket> sockets = new ArrayList<>();

    @AfterEach
    final void closeSockets() throws IOException {
        for (var socket : sockets) {
            socket.close();
        }
    }

    /** Hangs up first, since a broker that stops waits a while for its clients to. */
    final void restart() throws IOException {
        closeSockets();
        broker.restart();
    }

    final RespSocket connect() throws IOException {
        return connect(new Socket());
    }

    /** A client whose socket takes in little that it has not read. */
    final RespSocket connectSlowReader() throws IOException {
        var socket = new Socket();
        socket.setReceiveBufferSize(4096);
        return connect(socket);
    }

    final void awaitInfo(String line) throws IOException {
        try (var observer = connect()) {
            eventually(() -> assertThat(observer.ask("INFO")).contains(line + "\r\n"));
        }
    }

    private RespSocket connect(Socket socket) throws IOException {
        socket.connect(broker.address("redis"));
        var client = new RespSocket(socket);
        sockets.add(client);
        return client;
    }
}
