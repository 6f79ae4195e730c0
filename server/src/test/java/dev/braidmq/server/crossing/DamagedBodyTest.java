package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.args.ListDirection;

/** A large body that is damaged stays where it is, even if its reader never acknowledges. Each reader is the first. */
class DamagedBodyTest extends WithAllClients {
    private static final int BODY_BYTES = 1_000_000;
    private static final String SEGMENT = "log-00000000000000000000.seg";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void amqpWithAutomaticAcknowledgement(boolean get) throws Exception {
        damageInQueue();

        var outcome = amqp().attempt(reader -> {
            if (get) {
                reader.channel().basicGet("q", true);
            } else {
                reader.consumeWithoutAcks("q");
                reader.awaitClose();
            }
        });

        assertThat(outcome).startsWith("channel 541").contains(SEGMENT);
        assertThat(amqp().count("q")).isOne();
    }

    @Test
    void httpGet() throws Exception {
        damageInQueue();

        var response = broker.http().send("POST", "/api/queues/%2F/q/get", Map.of("ackmode", "ack_requeue_false"));

        assertThat(response.statusCode()).isEqualTo(500);
        assertThat(amqp().count("q")).isOne();
    }

    @Test
    void aLinkFromAQueue() throws Exception {
        damageInQueue();

        awaitStalledLink("queue:q");

        assertThat(amqp().count("q")).isOne();
    }

    @Test
    void aLinkFromAListAndEveryPop() throws Exception {
        redis().rpush(bytes("jobs"), noise(BODY_BYTES));
        damage();

        awaitStalledLink("list:jobs");
        assertThatThrownBy(() -> redis().lpop("jobs")).hasMessageContaining(SEGMENT);
        assertThatThrownBy(() -> redis().blpop(1.0, "jobs")).hasMessageContaining(SEGMENT);
        assertThatThrownBy(() -> redis().lmove("jobs", "taken", ListDirection.LEFT, ListDirection.RIGHT))
                .hasMessageContaining(SEGMENT);

        assertThat(redis().llen("jobs")).isOne();
    }

    private void awaitStalledLink(String source) throws Exception {
        link(source, "queue:out");
        eventually(
                () -> assertThat(broker.http().get(OWN + "/links").toString()).contains(SEGMENT));
        assertThat(amqp().count("out")).isZero();
    }

    private void damageInQueue() throws Exception {
        amqp().queue("q");
        amqp().publish("", "q", PERSISTENT, noise(BODY_BYTES));
        damage();
    }

    private void damage() throws Exception {
        hangUpOthers();
        broker.stop();
        var segment = broker.dataDir().resolve(SEGMENT);
        byte[] bytes = Files.readAllBytes(segment);
        bytes[BODY_BYTES / 2] ^= 1;
        Files.write(segment, bytes);
    }
}
