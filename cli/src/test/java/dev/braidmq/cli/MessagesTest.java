package dev.braidmq.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import dev.braidmq.broker.Broker;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The commands that send, show and move messages. */
class MessagesTest extends WithCommands {

    @Test
    void publishSendsAnyBytesWithHeadersAndProperties() throws Exception {
        ok("queue create q");
        byte[] body = {0, -1, '\r', '\n'};

        run(
                "publish queue:q -H n=7 -H zip=007 --property content-type=image/png --property priority=3",
                body,
                new StringWriter());

        assertThat(ok("peek queue:q")).contains("4 B", "content_type: image/png", "header zip: 007", "    00 ff 0d 0a");
        var got = channel().basicGet("q", true);
        assertThat(got.getBody()).isEqualTo(body);
        assertThat(got.getProps().getHeaders()).containsEntry("n", 7L);
        assertThat(List.of(got.getProps().getPriority(), got.getProps().getDeliveryMode()))
                .containsExactly(3, 2);
        assertThat(fails("publish exchange:amq.direct x --key k"))
                .startsWith("1 no binding of exchange:amq.direct matches the key 'k'");
        assertThat(fails("publish queue:none x")).startsWith("1 no queue 'none'");
    }

    @Test
    void peekPagesAndSearchesAndChangesNothing() throws Exception {
        ok("queue create q");
        Channel channel = channel();
        for (int i = 0; i < 1200; i++) {
            channel.basicPublish("", "q", null, ("m" + i).getBytes(UTF_8));
        }
        channel.queueDeclarePassive("q");
        ok("publish queue:q -H region=eu", "привет\u001b[2J\n" + "x".repeat(2000));

        Run first = run("peek queue:q -n 2 --bodies");
        assertThat(first.out()).isEqualTo("m0\nm1\n");
        assertThat(bodies("queue:q -n 1 " + first.err().strip().replaceFirst(".* add ", "")))
                .containsExactly("m2");
        assertThat(bodies("queue:q --skip 100 -n 1000"))
                .hasSize(1000)
                .startsWith("m100")
                .endsWith("m1099");
        assertThat(bodies("queue:q --text m119 --since 10m -n 20")).hasSize(11);
        assertThat(ok("peek queue:q --header region=eu")).contains("    привет\\u001b[2J\n", "more; add --full");
        assertThat(json("peek queue:q -H region").get("payload").asText()).hasSize(2011);
        assertThat(run("peek queue:q --key other").err()).isEqualTo("No match among 1,201 messages.\n");
        assertThat(channel.basicGet("q", true).getEnvelope().isRedeliver()).isFalse();
    }

    @Test
    void tailShowsWhatArrivesAfterItBegan() throws Exception {
        ok("topic create t");
        ok("publish topic:t old");
        StringWriter err = new StringWriter();
        CompletableFuture<Run> tail =
                CompletableFuture.supplyAsync(() -> run("tail topic:t -n 2 --bodies", new byte[0], err));
        await().until(() -> err.toString().contains("Watching topic:t"));

        ok("publish topic:t --lines", "a\nb\nc\n");

        assertThat(tail.get(30, TimeUnit.SECONDS).out()).isEqualTo("a\nb\n");
        assertThat(ok("tail topic:t --since 1h -n 1 --bodies")).isEqualTo("old\n");
    }

    @Test
    void pauseResumeAndPurge() throws Exception {
        ok("queue create q");
        ok("topic create t");
        ok("channel create t c");
        for (String address : List.of("queue:q", "topic:t", "list:l")) {
            ok("publish " + address + " --lines", "a\nb");
        }

        ok("pause queue:q");
        ok("pause channel:t/c");
        assertThat(ok("queues") + ok("groups")).containsPattern("(?s)paused.*paused");
        ok("resume queue:q");
        assertThat(ok("queues")).doesNotContain("paused");

        for (String address : List.of("queue:q", "channel:t/c", "topic:t", "list:l")) {
            assertThat(ok("purge " + address)).isEqualTo("Purged 2 messages from " + address + ".\n");
            assertThat(bodies(address)).isEmpty();
        }
    }

    @Test
    void redriveSendsASelectionBackAndThenTheRest() throws Exception {
        ok("queue create dead");
        ok("queue create q dead-letter-exchange= dead-letter-routing-key=dead");
        ok("publish queue:q --lines", "a\nb\nc");
        Channel channel = channel();
        for (int i = 0; i < 3; i++) {
            channel.basicReject(channel.basicGet("q", false).getEnvelope().getDeliveryTag(), false);
        }
        await().until(() -> channel.messageCount("dead") == 3);
        assertThat(ok("peek queue:dead")).contains("died in 'q' (rejected) at ");

        assertThat(ok("redrive queue:dead --id "
                        + json("peek queue:dead --text b").get("id").asText()))
                .startsWith("Redrove 1 message ");
        ok("publish queue:dead stray");
        assertThat(fails("redrive queue:dead")).startsWith("1 1 message stayed: it was not dead-lettered");
        assertThat(json("redrive queue:dead --to q").get("moved").asInt()).isEqualTo(1);
        assertThat(bodies("queue:q")).containsExactly("b", "a", "c", "stray");
    }

    @Test
    void delayedMessagesAreCountedShownAndPurged() throws Exception {
        ok("exchange create later --type x-delayed-message x-delayed-type=fanout");
        ok("publish exchange:later reminder --header x-delay=60000");

        assertThat(ok("delayed")).containsPattern("exchange:later +1 +8 ?B");
        assertThat(ok("peek exchange:later --delayed")).contains("  due ", "reminder");
        assertThat(ok("purge exchange:later --delayed --yes")).startsWith("Purged 1 delayed message of");
        assertThat(ok("delayed")).doesNotContain("later");
    }

    @Test
    void deadLettersThatWaitAreNamedAndPurgedApartFromTheirQueue() throws Exception {
        ok("queue create q dead-letter-exchange= dead-letter-routing-key=nowhere dead-letter-strategy=at-least-once"
                + " overflow=reject-publish message-ttl=0");
        ok("publish queue:q --lines", "a\nb");
        assertThat(ok("status")).containsPattern("queue:q +dead letters that wait +2 ");

        assertThat(ok("purge queue:q --delayed --yes")).startsWith("Purged 0 delayed messages of queue:q");
        assertThat(ok("purge queue:q --dead-letters --yes")).startsWith("Purged 2 dead letters of queue:q");

        assertThat(ok("status")).doesNotContain("dead letters that wait");
        assertThat(fails("purge queue:none --dead-letters --yes")).contains("no queue 'none'");
        assertThat(fails("purge queue:q --delayed --dead-letters --yes")).contains("not both");
    }

    @Test
    void undeliverableMessagesAreNamedShownRedrivenAndPurged() throws Exception {
        assertThat(run("undeliverable").err()).contains("There are no undeliverable messages");
        ok("queue create q dead-letter-exchange= dead-letter-routing-key=dead max-length=0");
        ok("publish queue:q --lines", "a\nb");

        assertThat(ok("undeliverable")).containsPattern("dead_letter_no_route +2 .*a dead letter had no route");
        assertThat(ok("status"))
                .contains("UNDELIVERABLE", "dead_letter_no_route")
                .containsPattern("HOLDS THE MOST SPACE(?s).*undeliverable +undeliverable +\\d")
                .containsPattern("Data +.*undeliverable \\d");
        assertThat(ok("peek undeliverable"))
                .contains("undeliverable (dead_letter_no_route): from queue:q, for exchange:amq.default");
        assertThat(fails("redrive undeliverable")).startsWith("1 2 messages stayed: queue 'dead'");
        assertThat(fails("peek undeliverable:typo")).contains("use one of");
        ok("queue create dead");
        ok("redrive undeliverable:dead_letter_no_route --text b");
        assertThat(bodies("queue:dead")).containsExactly("b");
        assertThat(ok("purge undeliverable")).startsWith("Purged 1 message ");
    }

    @Test
    void replayBringsBackWhatWasAcknowledged() throws Exception {
        ok("queue create q");
        assertThat(fails("replay queue:q --since 10m")).contains("retention=1h");
        ok("policy set keep ^q$ retention=1h");
        ok("publish queue:q hello");
        channel().basicGet("q", true);

        assertThat(ok("replay queue:q --since 2020-01-01"))
                .startsWith("queue:q will get 1 message again, from 2020-01-01 00:00:00");
        assertThat(bodies("queue:q")).containsExactly("hello");
    }

    @Test
    void aConsumerGroupIsListedSpreadPausedPurgedAndReplayed() throws Exception {
        variables.remove("BRAID_VHOST");
        ok("topic create orders");
        for (String key : List.of("a", "b", "c", "d")) {
            ok("publish topic:orders " + key + " --key " + key);
        }
        commitOffset("billing", "orders", 1);
        assertThat(rows("groups --match orders")).singleElement().asString().contains("orders billing group 3 0");

        assertThat(ok("purge group:orders/billing")).startsWith("Purged 3 messages");
        assertThat(json("replay group:orders/billing --since 1h")
                        .get("replayed")
                        .asInt())
                .isEqualTo(4);
        ok("pause group:orders/billing");
        assertThat(json("groups show orders billing").get("paused").asBoolean()).isTrue();
        ok("resume group:orders/billing");

        assertThat(ok("topic spread orders --group billing --partitions 4 --order-by routing_key"))
                .startsWith("Topic 'orders' has 4 partitions now; spread 4 messages");
        JsonNode group = json("groups show orders billing");
        assertThat(group.get("backlog").asInt()).isEqualTo(4);
        assertThat(group.get("partition_details").findValuesAsText("lag"))
                .hasSize(4)
                .startsWith("0");
    }

    @Test
    void aBackupUnderTrafficHasAllThatWasConfirmedAndOpens() throws Exception {
        ok("queue create q");
        Channel channel = channel();
        channel.confirmSelect();
        AtomicInteger confirmed = new AtomicInteger();
        AtomicBoolean copied = new AtomicBoolean();
        CompletableFuture<Void> traffic = CompletableFuture.runAsync(() -> publishUntil(copied, channel, confirmed));
        await().until(() -> confirmed.get() >= 500);
        int before = confirmed.get();
        Path copy = folder.resolve("backups/first");

        assertThat(ok("backup " + copy)).contains("braid serve --data-dir " + copy);
        copied.set(true);
        traffic.join();

        assertThat(ok("check " + copy)).contains("is sound");
        try (Stream<Path> paths = Files.walk(copy)) {
            assertThat(paths)
                    .allSatisfy(path -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                            .isEqualTo(path.equals(copy) ? "rwx------" : "rw-------"));
        }
        assertThat(fails("backup " + copy)).endsWith("is not an empty folder; name a new one");
        try (Broker restored = start(copy)) {
            Channel reading = channel(restored);
            List<Integer> numbers = Collections.synchronizedList(new ArrayList<>());
            int count = (int) reading.messageCount("q");
            reading.basicConsume(
                    "q",
                    true,
                    (tag, got) -> numbers.add(ByteBuffer.wrap(got.getBody()).getInt()),
                    tag -> {});
            await().until(() -> numbers.size() == count);
            reading.getConnection().close();
            assertThat(numbers)
                    .hasSizeGreaterThanOrEqualTo(before)
                    .isEqualTo(IntStream.range(0, count).boxed().toList());
        }
    }

    /** The stand-in for a broker sends the first half of a real backup. */
    @Test
    void aBackupThatIsCutShortLeavesNothing() throws Exception {
        byte[] answer;
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), broker.addresses().get("http").getPort())) {
            socket.getOutputStream()
                    .write("GET /api/braid/v1/backup HTTP/1.0\r\nAuthorization: Bearer guest:guest\r\n\r\n"
                            .getBytes(UTF_8));
            answer = socket.getInputStream().readAllBytes();
        }
        Path copy = folder.resolve("cut");
        try (ServerSocket standIn = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<String> backup = CompletableFuture.supplyAsync(
                    () -> fails("backup " + copy + " --url 127.0.0.1:" + standIn.getLocalPort()));
            try (Socket socket = standIn.accept()) {
                socket.getOutputStream().write(answer, 0, answer.length / 2);
                socket.shutdownOutput();
                assertThat(backup.get(30, TimeUnit.SECONDS)).startsWith("1 lost the broker");
            }
        }
        assertThat(copy).doesNotExist();
    }

    private static void publishUntil(AtomicBoolean done, Channel channel, AtomicInteger confirmed) {
        try {
            for (int sent = 0; !done.get() && sent < 50_000; confirmed.set(sent)) {
                for (int end = sent + 10; sent < end; sent++) {
                    channel.basicPublish(
                            "",
                            "q",
                            MessageProperties.PERSISTENT_BASIC,
                            ByteBuffer.allocate(2000).putInt(sent).array());
                }
                channel.waitForConfirmsOrDie(30_000);
            }
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
