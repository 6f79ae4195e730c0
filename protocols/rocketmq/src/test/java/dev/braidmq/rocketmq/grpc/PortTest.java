package dev.braidmq.rocketmq.grpc;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.amqp.AmqpDescriptor;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.broker.protocol.ProtocolDescriptor;
import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.rocketmq.RocketMqDescriptor;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The port costs nothing to a broker whose clients do not use it. */
class PortTest {
    private final List<String> libraryClasses = new CopyOnWriteArrayList<>();

    @RegisterExtension
    final TestBroker broker = new TestBroker(Protocols.of(watchedDescriptor()));

    PortTest() throws ReflectiveOperationException {}

    @Test
    void noLibraryIsLoadedUntilAClientSpeaks() throws Exception {
        var port = broker.address("rocketmq-grpc");
        new Socket(port.getAddress(), port.getPort()).close();
        broker.restart();
        assertThat(libraryClasses).isEmpty();

        try (var socket = new GrpcSocket(broker.address("rocketmq-grpc"))) {
            socket.send(GrpcSocket.message(bytes("x")));
        }

        assertThat(libraryClasses).isNotEmpty();
    }

    @Test
    void theDefaultPortIsTakenOnlyBesideTheUsualOneAndOnlyIfFree() {
        assertThat(settings(Map.of()).port("rocketmq-grpc")).hasValue(8081);
        assertThat(settings(Map.of()).isPortOptional("rocketmq-grpc")).isTrue();
        assertThat(settings(Map.of("rocketmq-port", "0")).port("rocketmq-grpc")).hasValue(0);
        assertThat(settings(Map.of("rocketmq-port", "9976")).port("rocketmq-grpc"))
                .isEmpty();
        assertThat(settings(Map.of("rocketmq-port", "off")).port("rocketmq-grpc"))
                .isEmpty();
        assertThat(settings(Map.of("amqp-port", "8081")).port("rocketmq-grpc")).isEmpty();

        var given = settings(Map.of("rocketmq-port", "off", "rocketmq-grpc-port", "8081"));
        assertThat(given.port("rocketmq-grpc")).hasValue(8081);
        assertThat(given.isPortOptional("rocketmq-grpc")).isFalse();
    }

    private static Settings settings(Map<String, String> values) {
        return Protocols.of(new RocketMqDescriptor(), new AmqpDescriptor())
                .settings()
                .of(values);
    }

    /** Returns it from a new copy of the module, whose every use of a class is seen. */
    private ProtocolDescriptor watchedDescriptor() throws ReflectiveOperationException {
        URL module =
                RocketMqDescriptor.class.getProtectionDomain().getCodeSource().getLocation();
        var loader = new URLClassLoader(new URL[] {module}, getClass().getClassLoader()) {
            @Override
            protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.matches(
                        "(io\\.grpc|com\\.google|apache\\.rocketmq|io\\.netty\\.handler\\.codec\\.http2)\\..*")) {
                    libraryClasses.add(name);
                }
                if (!name.startsWith("dev.braidmq.rocketmq.")) {
                    return super.loadClass(name, resolve);
                }
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded : findClass(name);
            }
        };
        return (ProtocolDescriptor) loader.loadClass(RocketMqDescriptor.class.getName())
                .getConstructor()
                .newInstance();
    }
}
