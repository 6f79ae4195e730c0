package dev.braidmq.engine.scenarios;

import static dev.braidmq.engine.rig.TestBroker.SMALL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.AccessOptions;
import dev.braidmq.engine.access.AnonymousAccess;
import dev.braidmq.engine.access.Logins;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.recovery.DataInspector;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.Scheduler;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LoginsTest {
    private static final PasswordHash SECRET = PasswordHash.of("secret", new SplittableRandom(1));

    private final TestBroker broker = new TestBroker();
    private final Logins logins = broker.engine().logins();
    private final Scheduler.Lane passwords = broker.node().scheduler.passwords;

    LoginsTest() throws IOException {
        setPassword(SECRET);
    }

    @Test
    void servesGuestAndAnonymousClientsFromLoopbackOnly() {
        assertThat(logins.anonymous(true)).isPresent();
        assertThat(logins.anonymous(false)).isEmpty();
        assertThat(logins.logIn("guest", "guest", true, Origin.LOCAL).join()).isPresent();
        assertThat(logins.logIn("guest", "guest", false, Origin.LOCAL).join()).isEmpty();
    }

    @Test
    void servesThemFromAnywhereWhenTheOperatorAllowsIt() throws IOException {
        Node.Options open = new Node.Options(SMALL.store(), SMALL.partBytes(), true);
        Logins allowing = new TestBroker(new SimulatedDisk(1), open).engine().logins();

        assertThat(allowing.anonymous(false)).isPresent();
        assertThat(allowing.logIn("guest", "guest", false, Origin.LOCAL).join()).isPresent();
        assertThat(allowing.logIn("guest", "wrong", false, Origin.LOCAL).join()).isEmpty();
    }

    @Test
    void beyondLoopbackGuestsDefaultPasswordOpensNothingAndMakesNoAdministrator() throws IOException {
        TestBroker exposed = new TestBroker(new SimulatedDisk(1), withNoDefaultUser(AnonymousAccess.NOWHERE));
        Logins strict = exposed.engine().logins();
        assertThat(strict.anonymous(true)).isEmpty();
        assertThat(strict.logIn("guest", "guest", true, Origin.LOCAL).join()).isEmpty();
        assertThat(strict.letAnybodyIn()).isFalse();

        exposed.engine().administrators().appoint("ops", "secret");
        assertThatThrownBy(() -> exposed.engine().users().delete("ops", Actor.BROKER))
                .hasMessageContaining("no administrator");

        PasswordHash own = PasswordHash.quick("its own", new SplittableRandom(1));
        exposed.engine().users().set(new User("guest", own, List.of(User.ADMINISTRATOR)), Actor.BROKER);
        assertThat(strict.logIn("guest", "its own", true, Origin.LOCAL).join()).isPresent();
        assertThat(strict.logIn("guest", "its own", false, Origin.LOCAL).join()).isEmpty();
    }

    @Test
    void aFolderThatWasSalvagedWithoutItsUsersGetsNoGuest() throws IOException {
        broker.commit();
        broker.engine().vhosts().add("shop", Actor.BROKER);
        broker.commit();
        broker.disk.kill();
        String segment = FileKind.SEGMENT.among(broker.disk.names()).get(0);
        byte[] bytes = broker.disk.contents(segment);
        bytes[new String(bytes, ISO_8859_1).indexOf("guest")] ^= 1;
        bytes[new String(bytes, ISO_8859_1).indexOf("ann")] ^= 1;
        broker.disk.overwrite(segment, bytes);
        SimulatedDisk copy = new SimulatedDisk(1);
        new DataInspector(broker.disk, finding -> {}).copyTo(copy);

        Engine engine =
                new Node(copy, withNoDefaultUser(AnonymousAccess.LOOPBACK_UNTIL_SECURED), 1, Node.START_MILLIS).engine;
        engine.start();

        assertThat(engine.users().all()).isEmpty();
        assertThat(engine.logins().letAnybodyIn()).isFalse();
        engine.administrators().appoint("ops", "secret");
        assertThat(engine.users().permissions("/")).containsOnlyKeys("ops");
    }

    @Test
    void checksASlowHashOnceAndOffTheEngineThread() {
        assertThat(logInSlowly("ann", "secret")).isPresent();

        assertThat(logins.logIn("ann", "secret", false, Origin.LOCAL).getNow(Optional.empty()))
                .isPresent();
        assertThat(passwords.waitingTasks()).isZero();
        assertThat(logInSlowly("ann", "wrong")).isEmpty();
    }

    @Test
    void forgetsACachedPasswordWhenItChanges() {
        assertThat(logInSlowly("ann", "secret")).isPresent();

        setPassword(PasswordHash.of("other", new SplittableRandom(2)));

        assertThat(logInSlowly("ann", "secret")).isEmpty();
    }

    @Test
    void refusesAUserWhoWasDeletedDuringTheCheck() {
        CompletableFuture<Optional<Principal>> login = logins.logIn("ann", "secret", false, Origin.LOCAL);

        broker.engine().users().delete("ann", Actor.BROKER);
        broker.run(0);

        assertThat(login).isCompletedWithValue(Optional.empty());
    }

    @Test
    void takesAsLongOverAnUnknownUser() {
        assertRefusedAfterAWait("nobody");
    }

    @Test
    void letsAUserInWithoutWaitingForAllTheGuessesAtAnother() {
        broker.engine()
                .users()
                .set(new User("bob", PasswordHash.of("his", new SplittableRandom(3)), List.of()), Actor.BROKER);
        List<CompletableFuture<Optional<Principal>>> guesses = List.of("a", "a", "a", "b", "c").stream()
                .map(guess -> logins.logIn("bob", guess, false, Origin.LOCAL))
                .toList();

        CompletableFuture<Long> answeredFirst = logins.logIn("ann", "secret", false, Origin.LOCAL)
                .thenApply(principal -> principal.isPresent()
                        ? guesses.stream().filter(CompletableFuture::isDone).count()
                        : -1);
        broker.run(0);

        assertThat(answeredFirst).isCompletedWithValue(3L);
        assertThat(guesses).allSatisfy(guess -> assertThat(guess).isCompletedWithValue(Optional.empty()));
    }

    @Test
    void cachesPasswordsBesideAUserWhoHasNone() {
        assertThat(logInSlowly("ann", "secret")).isPresent();

        broker.engine().users().set(new User("bob", null, List.of()), Actor.BROKER);

        assertThat(logins.logIn("ann", "secret", false, Origin.LOCAL).getNow(Optional.empty()))
                .isPresent();
        assertRefusedAfterAWait("bob");
    }

    private static Node.Options withNoDefaultUser(AnonymousAccess anonymous) {
        return new Node.Options(SMALL.store(), SMALL.partBytes(), new AccessOptions(anonymous, true, null));
    }

    private void assertRefusedAfterAWait(String name) {
        CompletableFuture<Optional<Principal>> login = logins.logIn(name, "", false, Origin.LOCAL);
        assertThat(login).isNotDone();
        broker.run(1000);
        assertThat(login).isCompletedWithValue(Optional.empty());
    }

    private void setPassword(PasswordHash hash) {
        broker.engine().users().set(new User("ann", hash, List.of()), Actor.BROKER);
    }

    private Optional<Principal> logInSlowly(String name, String password) {
        CompletableFuture<Optional<Principal>> login = logins.logIn(name, password, false, Origin.LOCAL);
        assertThat(login).isNotDone();
        assertThat(passwords.waitingTasks()).isEqualTo(1);
        broker.run(0);
        assertThat(login).isDone();
        return login.join();
    }
}
