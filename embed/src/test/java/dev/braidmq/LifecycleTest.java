package dev.braidmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LifecycleTest extends WithBraid {
    @Test
    void severalBrokersShareAJvmAndNothingElse() throws Exception {
        Braid.Builder builder = Braid.builder().temporaryDataDir().freePorts();
        Braid one = start(builder);
        Braid other = start(builder);

        send(one, Destination.list("l"), "first");
        send(other, Destination.list("l"), "second");

        assertThat(redis(one).lrange("l", 0, -1)).containsExactly("first");
        assertThat(redis(other).lrange("l", 0, -1)).containsExactly("second");
    }

    @Test
    void loopbackNeedsCredentialsOnlyIfAskedAndTheApplicationNever() throws Exception {
        Braid.Builder builder = Braid.builder()
                .temporaryDataDir()
                .freePorts()
                .set("default-user", "ops")
                .set("default-pass", "secret");
        Braid usual = start(builder);
        Braid strict = start(builder.set("allow-anonymous", "false"));

        send(usual, Destination.list("l"), "a");
        send(strict, Destination.list("l"), "a");

        assertThat(redis(usual).llen("l")).isEqualTo(1);
        assertThatThrownBy(() -> redis(strict).llen("l")).hasMessageStartingWith("NOAUTH");
    }

    @Test
    void closingLeavesNoThreadAndNoFile() throws Exception {
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        List<Path> folders = temporaryFolders();
        Braid braid = Braid.builder().temporaryDataDir().freePorts().start();
        Received received = new Received();
        for (Kind kind : Kind.values()) {
            braid.subscribe(kind.out, QUICK.withConcurrency(3), received);
            send(braid, kind.in, "a");
            received.next();
        }
        assertThat(temporaryFolders()).hasSize(folders.size() + 1);

        braid.close();

        assertThat(threads).containsAll(Thread.getAllStackTraces().keySet());
        assertThat(temporaryFolders()).isEqualTo(folders);
        assertThat(braid.stopped()).isCompleted();
    }

    @Test
    void aFailedStartSaysWhyAndLeavesNothing() throws Exception {
        int taken = start().port(Port.REDIS);
        List<Path> folders = temporaryFolders();

        assertThatThrownBy(builder().temporaryDataDir().port(Port.REDIS, taken)::start)
                .isInstanceOf(BraidException.class)
                .hasMessage("port %d is in use; set redis-port N or redis-port off", taken);
        assertThatThrownBy(builder()::start).isInstanceOf(BraidException.class).hasMessageContaining("set data-dir");
        assertThatIllegalArgumentException()
                .isThrownBy(builder().temporaryDataDir().set("ampq-port", "1")::start)
                .withMessageContaining("did you mean amqp-port?");
        assertThat(temporaryFolders()).isEqualTo(folders);
    }

    @Test
    void opensOnlyThePortsAskedFor() {
        Braid braid = start(builder().noPorts().port(Port.NSQ_HTTP, 0));

        assertThat(braid.addresses()).containsOnlyKeys(Port.NSQ_HTTP);
        assertThat(braid.address(Port.NSQ_HTTP)).isEqualTo("127.0.0.1:" + braid.port(Port.NSQ_HTTP));
        assertThatIllegalStateException()
                .isThrownBy(() -> braid.port(Port.AMQP))
                .withMessageContaining("is off");
    }

    @Test
    void closingCommitsWhatWasPublishedAndRefusesTheRest() {
        Braid braid = start();
        List<CompletableFuture<Void>> futures = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            futures.add(braid.publish(Destination.list("l"), Message.of("m" + i)));
        }

        braid.close();
        braid.close();

        assertThat(futures).allMatch(future -> future.isDone() && !future.isCompletedExceptionally());
        assertThat(redis(start()).llen("l")).isEqualTo(5000);
        assertThatThrownBy(() -> send(braid, Destination.list("l"), "late")).hasMessageContaining("broker is closed");
        assertThatThrownBy(() -> receive(braid, Source.list("l"))).hasMessageContaining("broker is closed");
    }

    @Test
    void aCallbackMayCloseTheBrokerAndAHandlerMayNot() {
        Braid braid = start();
        CompletableFuture<Throwable> refusal = new CompletableFuture<>();
        braid.subscribe(Source.queue("q"), message -> {
            try {
                braid.close();
            } catch (IllegalStateException e) {
                refusal.complete(e);
            }
        });
        send(braid, Destination.queue("q"), "a");
        assertThat(refusal).succeedsWithin(PATIENCE);

        assertThat(braid.publish(Destination.queue("other"), Message.of("b")).thenRun(braid::close))
                .succeedsWithin(PATIENCE);
        assertThat(braid.stopped()).isCompleted();
    }

    /** With its folder gone, the broker cannot begin another file of its log. */
    @Test
    void aFatalErrorFailsWhatWaitsAndEndsSubscriptions() throws IOException {
        Braid braid = start();
        Subscription subscription = braid.subscribe(Source.queue("idle"), message -> {});
        Files.move(folder.resolve("data"), folder.resolve("moved"));
        Message large = Message.of(new byte[4 << 20]);

        assertThatThrownBy(() -> {
                    for (int i = 0; i < 64; i++) {
                        braid.publish(Destination.queue("q"), large).join();
                    }
                })
                .cause()
                .isInstanceOf(BraidException.class)
                .hasMessageContaining("fatal error");
        assertThat(braid.stopped()).failsWithin(PATIENCE);
        assertThat(subscription.isActive()).isFalse();
    }

    @Test
    void refusesNamesAndOptionsOutOfRange() {
        SubscribeOptions options = SubscribeOptions.defaults();
        Stream.<Runnable>of(
                        () -> Destination.queue(""),
                        () -> Destination.topic("é".repeat(128)),
                        () -> Destination.exchange("e", "k".repeat(256)),
                        () -> Source.channel("t", ""),
                        () -> Source.queue("q".repeat(251)),
                        () -> Message.of("").withHeader("h".repeat(256), ""),
                        () -> options.withConcurrency(0),
                        () -> options.withMaxAttempts(65_536),
                        () -> options.withBackoff(Duration.ZERO, Duration.ofSeconds(1)),
                        () -> options.withBackoff(Duration.ofSeconds(2), Duration.ofSeconds(1)))
                .forEach(call -> assertThatIllegalArgumentException().isThrownBy(call::run));
    }

    private static List<Path> temporaryFolders() throws IOException {
        try (Stream<Path> all = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
            return all.filter(path -> path.getFileName().toString().startsWith("braid-"))
                    .sorted()
                    .toList();
        }
    }
}
