package dev.braidmq;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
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

    @Test
    @EnabledOnOs(OS.LINUX)
    void findsNettysNativeTransportUnderItsNewName() throws Exception {
        Class<?> epoll = Class.forName("dev.braidmq.shaded.io.netty.channel.epoll.Epoll");

        assertThat(epoll.getMethod("unavailabilityCause").invoke(null)).isNull();
    }
}
