package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Client;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** AMQP transactions. */
class TransactionTest extends WithAmqp {
    @BeforeEach
    void declare() throws Exception {
        client.queue("in");
        client.queue("out");
    }

    @Test
    void commitMovesAMessageAndRollbackDoesNot() throws Exception {
        client.fill("in", "a", "b");
        var mover = transactional();

        move(mover);
        assertThat(client.count("out")).isZero();
        mover.channel().txCommit();
        move(mover);
        mover.channel().txRollback();
        mover.channel().txCommit();
        mover.channel().close();

        assertThat(client.drain("in")).containsExactly("b*");
        assertThat(client.drain("out")).containsExactly("a");
    }

    @Test
    void restartKeepsWhatWasCommittedAndNothingElse() throws Exception {
        client.fill("in", "a", "b");
        var mover = transactional();
        move(mover);
        mover.channel().txCommit();
        move(mover);
        mover.sync();

        restart();

        assertThat(client.drain("in")).containsExactly("b*");
        assertThat(client.drain("out")).containsExactly("a");
    }

    @Test
    void rejectionDeadLettersOnlyAtCommit() throws Exception {
        client.deadLettering("q", Map.of());
        client.fill("q", "m");
        var worker = transactional();
        worker.reject(worker.get("q"));
        assertThat(worker.count("dead")).isZero();

        worker.channel().txCommit();

        assertThat(client.drain("dead", 1)).containsExactly("m");
    }

    @Test
    void transactionOfManyMessagesArrivesInOrder() throws Exception {
        var sender = transactional().channel();
        for (var body : numbers(0, 10_000)) {
            sender.basicPublish("", "out", PERSISTENT, bytes(body));
        }

        sender.txCommit();

        assertThat(client.count("out")).isEqualTo(10_000);
        assertThat(client.consumeWithoutAcks("out").take(10_000)).isEqualTo(numbers(0, 10_000));
    }

    @Test
    void largeBodiesCommitTogetherAndSurviveARestart() throws Exception {
        var bodies = List.of(noise(16 * MIB), noise(10), noise(5 * MIB));
        var sender = transactional().channel();
        sender.basicPublish("", "out", PERSISTENT, noise(3 * MIB));
        sender.txRollback();
        for (var body : bodies) {
            sender.basicPublish("", "out", PERSISTENT, body);
        }
        sender.txCommit();
        sender.basicPublish("", "out", PERSISTENT, noise(2 * MIB));
        sender.basicQos(0);

        restart();

        assertThat(client.count("out")).isEqualTo(3);
        for (var body : bodies) {
            assertThat(client.get("out").getBody()).isEqualTo(body);
        }
    }

    @Test
    void lengthLimitSeesEarlierMessagesOfTheSameTransaction() throws Exception {
        client.deadLettering("q", Map.of("x-max-length", 2));
        var sender = transactional().channel();
        for (var body : List.of("a", "b", "c", "d")) {
            sender.basicPublish("", "q", PERSISTENT, bytes(body));
        }

        sender.txCommit();

        assertThat(client.drain("q")).containsExactly("c", "d");
        assertThat(client.drain("dead", 2)).containsExactly("a", "b");
    }

    @Test
    void commitSucceedsWhenAQueueWasDeletedMeanwhile() throws Exception {
        client.fill("in", "a");
        var mover = transactional();
        move(mover);
        mover.channel().basicPublish("", "in", PERSISTENT, bytes("lost with its queue"));
        mover.sync();
        channel.queueDelete("in");

        mover.channel().txCommit();

        assertThat(client.drain("out")).containsExactly("a");
    }

    private Client transactional() throws Exception {
        var other = broker.client();
        other.channel().txSelect();
        return other;
    }

    private static void move(Client mover) throws IOException {
        var delivery = mover.get("in");
        mover.channel().basicPublish("", "out", PERSISTENT, delivery.getBody());
        mover.ack(delivery);
    }
}
