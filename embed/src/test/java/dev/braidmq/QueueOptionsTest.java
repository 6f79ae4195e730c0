package dev.braidmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class QueueOptionsTest extends WithBraid {
    private static final QueueOptions KEEP = QueueOptions.keepingOthers();
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @Test
    void theyAreStoredExportedAndCleared() throws Exception {
        Braid braid = start();
        send(braid, Destination.queue("q"), "made without them");
        braid.configure(Source.queue("q"), KEEP.withFairBy("header:t").withFairMaxInFlight(2));
        braid.configure(Destination.queue("q"), KEEP.withMessageDeduplication(true));
        braid.configure(Destination.topic("t"), KEEP.withDedupWindow(MINUTE).withOrderBy("routing-key"));
        braid.configure(Source.channel("t", "plain"), KEEP);
        braid.configure(
                Source.channel("t", "own"),
                KEEP.withOrderBy("json:/id")
                        .withDelayedRetry("all", Duration.ofSeconds(1), MINUTE)
                        .withDelayedRetryFactor(1.5));
        assertInForce(braid);
        assertInForce(startAsIfKilled(braid));
        braid.close();

        Braid restarted = start();
        assertInForce(restarted);
        Braid imported = start(builder().temporaryDataDir());
        http(imported, "POST", "/api/definitions", http(restarted, "GET", "/api/definitions", ""));
        assertInForce(imported);

        restarted.configure(Source.queue("q"), QueueOptions.clearingOthers());
        assertThat(rulesOf(restarted, "queues/%2F/q")).isEmpty();
    }

    @Test
    void aKeyWaitsForItsFailedMessageWhileOthersGoOn() throws Exception {
        Braid braid = start();
        send(braid, Destination.topic("t"), "[1,1]", "[1,2]", "[2,1]");
        Source source = Source.channel("t", "c");
        braid.configure(source, KEEP.withOrderBy("json:/0"));
        Received handled = new Received();

        braid.subscribe(source, QUICK.withConcurrency(3), message -> {
            if (message.text().equals("[1,1]") && message.attempt() == 1) {
                gate.await();
                throw new IllegalStateException("on purpose");
            }
            handled.handle(message);
        });

        assertThat(handled.next().text()).isEqualTo("[2,1]");
        gate.countDown();
        assertThat(handled.next().text()).isEqualTo("[1,1]");
        assertThat(handled.next().text()).isEqualTo("[1,2]");
    }

    @Test
    void whatCannotApplyIsRefused() {
        Braid braid = start();
        QueueOptions ordered = KEEP.withOrderBy("message-id");

        assertThatThrownBy(() -> KEEP.withOrderBy("customer"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("header:NAME");
        assertThatThrownBy(() -> KEEP.withDedupWindow(Duration.ZERO)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> braid.configure(Source.list("l"), ordered))
                .isInstanceOf(BraidException.class)
                .hasMessageContaining("only queues, topics and channels");
        assertThatThrownBy(() -> braid.configure(Source.channel("t", "c"), KEEP.withDedupWindow(MINUTE)))
                .hasMessageContaining("set deduplication on its topic");
        assertThatThrownBy(() -> braid.configure(Source.queue("q"), KEEP.withFairMaxInFlight(1)))
                .hasMessageContaining("give x-fair-by too");
        assertThatThrownBy(() -> braid.publish(
                                Destination.list("l"), Message.of("").withId("1"))
                        .join())
                .hasMessageContaining("or an id");
    }

    @Test
    void aPublishThatIsRepeatedWithinTheWindowSucceedsAndArrivesOnce() throws Exception {
        Braid braid = start();
        braid.configure(Destination.queue("q"), KEEP.withDedupWindow(MINUTE));

        braid.publish(Destination.queue("q"), Message.of("first").withId("1")).join();
        braid.publish(Destination.queue("q"), Message.of("repeat").withId("1")).join();
        braid.publish(Destination.queue("q"), Message.of("other").withId("2")).join();

        Received received = receive(braid, Source.queue("q"));
        assertThat(received.next().text()).isEqualTo("first");
        assertThat(received.next()).extracting(Message::text, Message::id).containsExactly("other", "2");
    }

    private static void assertInForce(Braid braid) throws Exception {
        assertThat(rulesOf(braid, "queues/%2F/q"))
                .isEqualTo("fair-by:header:t,fair-max-in-flight:2,x-message-deduplication:true");
        assertThat(rulesOf(braid, "topics/%2F/t"))
                .isEqualTo("dedup-by:message-id,dedup-window:60000,order-by:routing-key");
        assertThat(rulesOf(braid, "channels/%2F/t/plain")).isEqualTo("order-by:routing-key");
        assertThat(rulesOf(braid, "channels/%2F/t/own"))
                .isEqualTo("delayed-retry-factor:1.5,delayed-retry-max:60000,delayed-retry-min:1000,"
                        + "delayed-retry-type:all,order-by:json:/id");
    }

    private static String rulesOf(Braid braid, String path) throws Exception {
        return http(braid, "GET", "/api/braid/v1/" + path, "")
                .replace("\"", "")
                .replaceFirst("(?s).*rules:\\{(.*?)}.*", "$1");
    }
}
