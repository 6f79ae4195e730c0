package dev.braidmq.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.braidmq.Braid;
import dev.braidmq.Destination;
import dev.braidmq.Message;
import dev.braidmq.MessageHandler;
import dev.braidmq.Port;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.FileSystemUtils;

/** Spring's own clients meet the starter in compat/, in an application that has Boot's versions of every library. */
class StarterIT {
    static class Shop {
        final List<String> seen = new CopyOnWriteArrayList<>();

        @BraidHandler(queue = "${shop.queue:jobs}", maxAttempts = "2", backoff = "1ms")
        void job(String text) {
            seen.add("job " + text);
            throw new IllegalStateException("on purpose");
        }

        @BraidHandler(queue = "${shop.queue:jobs}.dead")
        void dead(byte[] body) {
            seen.add("dead " + body.length);
        }

        @BraidHandler(topic = "orders", channel = "billing", executor = "named")
        void order(Message message) {
            seen.add("order " + message.text() + " on " + Thread.currentThread().getName());
        }

        @Bean
        Executor named() {
            return task -> new Thread(task, "mine").start();
        }
    }

    @BraidHandler(list = "mail")
    record Mailer(Shop shop) implements MessageHandler {
        @Override
        public void handle(Message message) {
            shop.seen.add("mail " + message.text());
        }
    }

    /** Knows the broker only by a property, as a client's connection factory does. */
    static class LastWords implements DisposableBean {
        Braid braid;

        @Override
        public void destroy() {
            braid.publish(Destination.list("mail"), Message.of("goodbye")).join();
        }
    }

    static class Keyed {
        final List<String> seen = new CopyOnWriteArrayList<>();

        @BraidHandler(
                topic = "t",
                channel = "c",
                concurrency = "4",
                backoff = "20ms",
                orderBy = "${key:json:/0}",
                fairBy = "json:/0",
                fairMaxInFlight = "2",
                dedupWindow = "1h",
                dedupBy = "json:/1",
                delayedRetryType = "all",
                delayedRetryMin = "1s",
                delayedRetryMax = "1m",
                delayedRetryFactor = "2")
        void handle(Message message) {
            seen.add(message.text());
            if (message.text().equals("[0,1]") && message.attempt() == 1) {
                throw new IllegalStateException("on purpose");
            }
        }
    }

    static class WrongKey {
        @BraidHandler(queue = "q", orderBy = "customer")
        void handle(String text) {}
    }

    static class NoSource {
        @BraidHandler(topic = "orders")
        void handle(String text) {}
    }

    static class WrongParameter {
        @BraidHandler(queue = "q")
        void handle(int number) {}
    }

    @BraidHandler(queue = "q")
    static class NoHandler {}

    @Test
    void subscribesAnnotatedMethodsAndBeans() {
        try (var context = run(List.of(Shop.class, Mailer.class), "--shop.queue=work")) {
            Braid braid = context.getBean(Braid.class);
            braid.publish(Destination.queue("work"), Message.of("abc")).join();
            braid.publish(Destination.topic("orders"), Message.of("7")).join();
            braid.publish(Destination.list("mail"), Message.of("hi")).join();

            await().untilAsserted(() -> assertThat(context.getBean(Shop.class).seen)
                    .containsExactlyInAnyOrder("job abc", "job abc", "dead 3", "order 7 on mine", "mail hi"));
        }
    }

    @Test
    void aHandlerSetsItsSourcesOrderAndDeduplication() {
        try (var context = run(List.of(Keyed.class))) {
            for (String body : List.of("[0,1]", "[0,1]", "[0,2]")) {
                context.getBean(Braid.class)
                        .publish(Destination.topic("t"), Message.of(body))
                        .join();
            }

            await().untilAsserted(() ->
                    assertThat(context.getBean(Keyed.class).seen).containsExactly("[0,1]", "[0,1]", "[0,2]"));
        }
    }

    @Test
    void pointsClientsAtTheBrokerUnlessTheirPortIsOff() {
        try (var context = run(
                List.of(Shop.class),
                "--spring.rabbitmq.addresses=127.0.0.1:1",
                "--spring.data.redis.database=3",
                "--rocketmq.name-server=127.0.0.1:2",
                "--braid.settings.rocketmq-port=off")) {
            Braid braid = context.getBean(Braid.class);
            var environment = context.getEnvironment();

            assertThat(environment.getProperty("spring.rabbitmq.addresses")).isEqualTo(braid.address(Port.AMQP));
            assertThat(environment.getProperty("spring.rabbitmq.port", int.class))
                    .isEqualTo(braid.port(Port.AMQP));
            assertThat(environment.getProperty("spring.data.redis.host")).isEqualTo("127.0.0.1");
            assertThat(environment.getProperty("spring.data.redis.url"))
                    .isEqualTo("redis://" + braid.address(Port.REDIS) + "/3");
            assertThat(environment.getProperty("rocketmq.name-server")).isEqualTo("127.0.0.1:2");
        }
    }

    @Test
    void keepsItsDataAndOutlivesEveryOtherBean(@TempDir Path folder) {
        Braid first;
        try (var context = run(List.of(LastWords.class), "--braid.data-dir=" + folder)) {
            first = context.getBean(Braid.class);
            context.getBean(LastWords.class).braid = first;
        }
        assertThat(first.stopped()).isCompleted();

        try (var context = run(List.of(Shop.class, Mailer.class), "--braid.data-dir=" + folder)) {
            await().untilAsserted(
                            () -> assertThat(context.getBean(Shop.class).seen).containsExactly("mail goodbye"));
        }
    }

    @Test
    void keepsItsDataByDefaultUnlessATestStartsIt() throws IOException {
        Path usual = Path.of("braid-data");
        FileSystemUtils.deleteRecursively(usual);
        try (var inTest = run(List.of(Shop.class));
                var another = run(List.of(Shop.class));
                var toldSo = runOutsideTests(List.of(Shop.class), "--braid.temporary=true")) {
            assertThat(List.of(inTest, another, toldSo)).allMatch(ConfigurableApplicationContext::isActive);
            assertThat(usual).doesNotExist();
        }

        try (var context = runOutsideTests(List.of(LastWords.class))) {
            context.getBean(LastWords.class).braid = context.getBean(Braid.class);
        }
        try (var context = runOutsideTests(List.of(Shop.class, Mailer.class))) {
            await().untilAsserted(
                            () -> assertThat(context.getBean(Shop.class).seen).containsExactly("mail goodbye"));
        }
    }

    @Test
    void givesRedisClientsTheDefaultUserWhereTheyMayNeedOne() {
        try (var context = run(
                List.of(Shop.class),
                "--braid.settings.default-user=ops",
                "--braid.settings.default-pass=a b@c",
                "--braid.settings.allow-anonymous=false")) {
            var url = URI.create(context.getEnvironment().getRequiredProperty("spring.data.redis.url"));

            assertThat(url.getUserInfo()).isEqualTo("ops:a b@c");
        }
    }

    @Test
    void doesNothingWhenTurnedOff() {
        try (var context = run(List.of(Shop.class), "--braid.enabled=false")) {
            assertThat(context.getBeansOfType(Braid.class)).isEmpty();
            assertThat(context.getEnvironment().getProperty("spring.rabbitmq.port"))
                    .isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {NoSource.class, WrongKey.class, WrongParameter.class, NoHandler.class})
    void aMistakenHandlerFailsTheStartAndLeavesNoBroker(Class<?> bean) {
        assertThatThrownBy(() -> run(List.of(bean))).cause().hasMessageContaining("@BraidHandler in the bean");

        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("braid-"));
    }

    /** On a thread of its own, no test framework is among the callers. */
    private static ConfigurableApplicationContext runOutsideTests(List<Class<?>> beans, String... arguments) {
        return CompletableFuture.supplyAsync(() -> run(beans, arguments), task -> new Thread(task).start())
                .join();
    }

    private static ConfigurableApplicationContext run(List<Class<?>> beans, String... arguments) {
        var application = new SpringApplication(beans.toArray(Class<?>[]::new));
        application.setBannerMode(Banner.Mode.OFF);
        application.setRegisterShutdownHook(false);
        return application.run(arguments);
    }
}
