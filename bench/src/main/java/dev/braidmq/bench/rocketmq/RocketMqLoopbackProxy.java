package dev.braidmq.bench.rocketmq;

import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import org.apache.rocketmq.common.utils.StartAndShutdown;
import org.apache.rocketmq.proxy.ProxyStartup;
import org.apache.rocketmq.proxy.config.ConfigurationManager;
import org.apache.rocketmq.proxy.grpc.GrpcServerBuilder;
import org.apache.rocketmq.proxy.grpc.v2.GrpcMessagingApplication;
import org.apache.rocketmq.proxy.service.cert.TlsCertificateManager;

/**
 * Starts RocketMQ's proxy with its gRPC port on loopback, and without its remoting port. RocketMQ's own launcher opens
 * both on every interface, and has no setting for that. The arguments are those of {@code mqproxy}.
 */
public final class RocketMqLoopbackProxy extends ProxyStartup {
    private RocketMqLoopbackProxy() {}

    public static void main(String[] args) {
        try {
            start(args);
        } catch (Exception e) {
            System.out.println("the proxy did not start: " + e);
            // The broker's threads would keep the process alive.
            System.exit(1);
        }
    }

    private static void start(String[] args) throws Exception {
        initConfiguration(parseCommandLineArgument(args));
        initThreadPoolMonitor();
        int port = ConfigurationManager.getProxyConfig().getGrpcServerPort();
        GrpcMessagingApplication service = GrpcMessagingApplication.create(createMessagingProcessor());
        GrpcServerBuilder builder =
                GrpcServerBuilder.newBuilder(createServerExecutor(), port, new TlsCertificateManager());
        listenAddressesOf(builder).set(0, new InetSocketAddress(InetAddress.getLoopbackAddress(), port));

        ((StartAndShutdown)
                        field(ProxyStartup.class, "PROXY_START_AND_SHUTDOWN").get(null))
                .start();
        service.start();
        builder.addService(service).configInterceptor().build().start();
    }

    @SuppressWarnings("unchecked")
    private static List<SocketAddress> listenAddressesOf(GrpcServerBuilder builder)
            throws ReflectiveOperationException {
        Object netty = field(GrpcServerBuilder.class, "serverBuilder").get(builder);
        return (List<SocketAddress>) field(netty.getClass(), "listenAddresses").get(netty);
    }

    private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
