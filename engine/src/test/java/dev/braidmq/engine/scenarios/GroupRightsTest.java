package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.retry.GroupRetries;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.session.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** A group's own topics are open to those who may read all that can be in them, and to nobody else. */
class GroupRightsTest {
    private final TestBroker broker;

    GroupRightsTest() throws IOException {
        broker = new TestBroker();
    }

    @Test
    void readOnItsTopicIsAllThatAConsumerNeeds() {
        Session ann = readerOf("^orders$");

        giveUp(ann, "billing", send("orders"));

        assertThat(ann.partitions().reader("%DLQ%billing", 0, "g").endOffset()).isEqualTo(1);
        assertThatThrownBy(() -> ann.groups().delete("billing")).hasMessageContaining("configure access");
    }

    @Test
    void anotherUserCanNeitherReadAGroupsDeadLettersNorMoveIt() {
        long locator = send("orders");
        giveUp(readerOf("^orders$"), "billing", locator);
        Session bob = readerOf("^news$");

        assertThatThrownBy(() -> bob.partitions().reader("%DLQ%billing", 0, "g"))
                .hasMessageContaining("read access");
        assertThatThrownBy(() -> giveUp(bob, "mine", locator)).hasMessageContaining("read access");
        assertThatThrownBy(() -> giveUp(bob, "billing", send("news"))).hasMessageContaining("has read a topic");
        List<Object> seen = new ArrayList<>();
        assertThat(bob.groups().forEach(seen::add)).isDone();
        assertThat(seen).isEmpty();
    }

    @Test
    void deadLettersStayClosedWhenAnotherGroupGivesThemUpInTurn() {
        Session ann = readerOf("^(orders|news)$");
        giveUp(ann, "billing", send("orders"));
        giveUp(ann, "cleanup", send("news"));
        Session bob = readerOf("^news$");
        assertThat(bob.partitions().shape("%DLQ%cleanup")).isPresent();

        giveUp(ann, "cleanup", send("%DLQ%billing"));

        assertThat(bob.partitions().shape("%DLQ%cleanup")).isEmpty();
        assertThat(ann.partitions().shape("%DLQ%cleanup")).isPresent();
    }

    @Test
    void groupsThatReadEachOthersDeadLettersEndInARefusal() {
        giveUp(broker.session(), "one", send("%DLQ%two"));
        giveUp(broker.session(), "two", send("%DLQ%one"));

        List<String> seen = new ArrayList<>();
        assertThat(readerOf("^news$").partitions().forEachTopic(seen::add)).isDone();
        assertThat(seen).isEmpty();
    }

    /** Returns the session of a new user who may do nothing but read. */
    private Session readerOf(String pattern) {
        Engine engine = broker.engine();
        String name = "user" + engine.users().all().size();
        engine.users().set(new User(name, PasswordHash.quick(name, new SplittableRandom(1)), List.of()), Actor.BROKER);
        engine.users().grant("/", name, Permission.of("", "", pattern), Actor.BROKER);
        Principal principal = broker.engine()
                .logins()
                .logIn(name, name, true, Origin.LOCAL)
                .join()
                .orElseThrow();
        return broker.engine().openSession(principal, reason -> {});
    }

    private long send(String topic) {
        TestMessage message = TestMessage.of(1, 10);
        TopicBatch batch = broker.session().batches().begin(topic, 1);
        batch.add(message.envelope("", ""), message.body());
        return batch.commitTo(0, 0).locator();
    }

    private static void giveUp(Session session, String group, long locator) {
        session.retries()
                .giveBack(
                        group,
                        locator,
                        failed -> new GroupRetries.Retry(failed.message().envelope(), 0, true))
                .join();
    }
}
