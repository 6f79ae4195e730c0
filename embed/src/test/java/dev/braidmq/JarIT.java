package dev.braidmq;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URL;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The jar as users get it. The integrations and the examples run on it too. */
class JarIT {
    @Test
    void holdsNothingThatCouldClashWithTheHost() throws Exception {
        URL location = Braid.class.getProtectionDomain().getCodeSource().getLocation();
        try (JarFile jar = new JarFile(new File(location.toURI()))) {
            List<String> files = jar.stream()
                    .filter(entry -> !entry.isDirectory())
                    .map(JarEntry::getName)
                    .toList();

            assertThat(files).contains("dev/braidmq/broker/Broker.class");
            assertThat(
                            files.stream()
                                    .filter(
                                            name -> !name.matches(
                                                    "dev/braidmq/.*|META-INF/(MANIFEST.MF|maven/.*|native/libdev_braidmq_.*|[^/]*(?i:license|notice).*)")))
                    .isEmpty();
        }
    }

    /** The call is written by hand, so that nothing on the class path can stand in for what the jar lacks. */
    @Test
    void servesGrpcWithItsRenamedLibraries() throws Exception {
        String headers = header(":method", "POST")
                + header(":scheme", "http")
                + header(":path", "/apache.rocketmq.v2.MessagingService/QueryRoute")
                + header(":authority", "braid")
                + header("content-type", "application/grpc")
                + header("te", "trailers")
                + header("x-mq-client-id", "c");
        String routeOfT = "\0\0\0\0\5" + "\12\3\22\1t";
        String call = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(4, 0, 0, "") + frame(1, 4, 1, headers)
                + frame(0, 1, 1, routeOfT);
        try (Braid braid = Braid.builder().temporaryDataDir().freePorts().start();
                Socket socket = new Socket(InetAddress.getLoopbackAddress(), braid.port(Port.ROCKETMQ_GRPC))) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write(call.getBytes(ISO_8859_1));
            socket.shutdownOutput();

            assertThat(socket.getInputStream()).asString(ISO_8859_1).contains("broker-a");
        }
    }

    private static String header(String name, String value) {
        return "\0" + (char) name.length() + name + (char) value.length() + value;
    }

    private static String frame(int type, int flags, int stream, String payload) {
        return "\0\0" + (char) payload.length() + (char) type + (char) flags + "\0\0\0" + (char) stream + payload;
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void findsNettysNativeTransportUnderItsNewName() throws Exception {
        Class<?> epoll = Class.forName("dev.braidmq.shaded.io.netty.channel.epoll.Epoll");

        assertThat(epoll.getMethod("unavailabilityCause").invoke(null)).isNull();
    }
}
