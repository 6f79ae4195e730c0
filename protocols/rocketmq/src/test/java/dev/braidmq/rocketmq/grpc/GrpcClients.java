package dev.braidmq.rocketmq.grpc;

import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;

import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.apache.rocketmq.client.apis.ClientConfiguration;
import org.apache.rocketmq.client.apis.ClientConfigurationBuilder;
import org.apache.rocketmq.client.apis.ClientServiceProvider;
import org.slf4j.LoggerFactory;

/**
 * RocketMQ 5's Java client, as it is published. Its jar has other classes under the names of the broker's protobuf
 * messages, so all of it but its API is loaded apart.
 */
public final class GrpcClients {
    public static final ClientServiceProvider PROVIDER = load();

    private GrpcClients() {}

    /** The client's own defaults, which include TLS, but for more patience. */
    public static ClientConfigurationBuilder at(InetSocketAddress... nodes) {
        var endpoints =
                Arrays.stream(nodes).map(node -> "127.0.0.1:" + node.getPort()).toList();
        return ClientConfiguration.newBuilder()
                .setEndpoints(String.join(";", endpoints))
                .setRequestTimeout(Duration.ofMillis(PATIENCE_MILLIS));
    }

    /** A client takes seconds to close, or longer once its broker has gone. */
    public static void closeInBackground(AutoCloseable client) {
        var thread = new Thread(() -> {
            try {
                client.close();
            } catch (Exception e) {
                LoggerFactory.getLogger(GrpcClients.class).debug("A client outlived its broker", e);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private static ClientServiceProvider load() {
        System.setProperty(
                "rocketmq.log.root",
                Path.of("target", "rocketmq-client", "logs").toAbsolutePath().toString());
        System.setProperty("rocketmq.log.level", "warn");
        URL jar = ClientServiceProvider.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation();
        var loader = new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return name.startsWith("org.apache.rocketmq.client.apis.")
                        ? GrpcClients.class.getClassLoader().loadClass(name)
                        : super.findClass(name);
            }
        };
        try {
            return (ClientServiceProvider)
                    loader.loadClass("org.apache.rocketmq.client.java.impl.ClientServiceProviderImpl")
                            .getConstructor()
                            .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
