package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.rig.LoggedLines;
import dev.braidmq.engine.rig.TestBroker;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AuditTrailTest {
    private static final Origin AFAR = new Origin("amqp", "192.0.2.1:4000");

    @RegisterExtension
    final LoggedLines log = new LoggedLines("dev.braidmq.audit");

    private final TestBroker broker = new TestBroker();

    AuditTrailTest() throws IOException {}

    @Test
    void aFloodHidesNoOtherActionAndNoOtherUserAndIsCounted() {
        flood(actor("noisy"), Action.CREATE, 3000);
        flood(actor("noisy"), Action.PURGE, 1);
        flood(actor("quiet"), Action.CREATE, 1);
        broker.run(10_000);

        assertThat(log.take())
                .hasSize(1003)
                .endsWith(
                        "purge user=noisy protocol=amqp address=192.0.2.1:4000",
                        "create user=quiet protocol=amqp address=192.0.2.1:4000",
                        "left.out of=create user=noisy lines=2000");
        assertThat(broker.engine().audit().leftOutCount()).isEqualTo(2000);

        broker.run(50_000);
        flood(actor("noisy"), Action.CREATE, 1);
        assertThat(log.take()).singleElement().asString().startsWith("create user=noisy");
    }

    @Test
    void changesOfRightsAreNeverLeftOutOrCutShort() {
        String padded = "^" + "a".repeat(700) + "|.*";
        for (int i = 0; i < 1100; i++) {
            broker.engine().users().grant("/", "guest", Permission.of("^" + i, "", ""), actor("ops"));
        }
        broker.engine().users().grant("/", "guest", Permission.of("", "", padded), actor("ops"));

        assertThat(log.take()).hasSize(1101).last().asString().endsWith("read=\"" + padded + "\"");
    }

    @Test
    void failedLoginsFromManyHostsAreBoundedAndAllAccountedForByTheEnd() throws IOException {
        for (int i = 0; i < 20_000; i++) {
            Origin origin = new Origin("redis", "[2001:db8::" + i % 1000 + "]:1");
            assertThat(broker.engine().logins().logIn("guest", "guess", false, origin))
                    .isDone();
        }
        broker.stop();

        List<String> lines = log.take();
        long written =
                lines.stream().filter(line -> line.startsWith("login.fail")).count();
        long leftOut = lines.stream()
                .filter(line -> line.startsWith("left.out of=login.fail"))
                .mapToLong(line -> Long.parseLong(line.replaceFirst(".* lines=", "")))
                .sum();
        assertThat(lines).hasSizeLessThan(1400);
        assertThat(written + leftOut).isEqualTo(20_000);
    }

    @Test
    void aGuessIsLoggedEvenIfTheClientDoesNotWaitToBeRefused() {
        var logins = broker.engine().logins();
        var hash = PasswordHash.of("secret", new SplittableRandom(1));
        broker.engine().users().set(new User("ann", hash, List.of()), Actor.BROKER);
        assertThat(broker.await(logins.logIn("ann", "secret", false, AFAR))).isPresent();

        logins.logIn("ann", "guess", false, AFAR).cancel(false);

        assertThat(log.take())
                .containsExactly("login.fail protocol=amqp address=192.0.2.1:4000 user=ann reason=\"wrong password\"");
    }

    @Test
    void usersTextPassesForNeitherALineNorAField() {
        actor("a b").did(Action.DELETE.named("x\" user=\"root\\\"\n\u202e"));

        assertThat(log.take())
                .containsExactly("delete user=\"a b\" protocol=amqp address=192.0.2.1:4000"
                        + " name=\"x\\\" user=\\\"root\\\\\\\"\\\\u000a\\\\u202e\"");
    }

    @Test
    void theCredentialsOfAUriAreMaskedEvenWhereItIsCut() {
        actor("ann").did(Action.LINK.named("amqp://ann:hunter2@host/shop"));
        actor("ann").did(Action.LINK.named("x".repeat(582) + "amqp://ann:hunter2-and-more@host"));
        actor("ann").did(Action.LINK.named("amqp://host"));
        actor("ann").did(Action.LINK.named("amqp://ann:hunter2@host:5672"));
        actor("ann").in("amqp://ann:hunter2@host").did(Action.VHOST_CREATE.event());

        List<String> lines = log.take();
        assertThat(lines).hasSize(5).noneMatch(line -> line.contains("hunter"));
        assertThat(lines.get(0)).endsWith("name=\"amqp://***@host/shop\"");
        assertThat(lines.get(1)).endsWith("amqp://***...\"");
        assertThat(lines.get(2)).endsWith("name=amqp://host");
    }

    private Actor actor(String user) {
        return broker.engine().audit().actor(user, AFAR);
    }

    private static void flood(Actor actor, Action action, int count) {
        for (int i = 0; i < count; i++) {
            actor.did(action.event());
        }
    }
}
