package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.header;
import static dev.braidmq.broker.fixture.Messages.mark;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.nsq.scenarios.WithNsq;
import dev.braidmq.server.Server;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An NSQ topic and an AMQP stream of one name are one topic. */
class NsqStreamTest extends WithNsq {
    NsqStreamTest() {
        super(Server.PROTOCOLS);
    }

    private static final Map<String, Object> FROM_FIRST = Map.of("x-stream-offset", "first");

    @Test
    void amqpReplaysWhatNsqHasFinishedAndNsqGetsWhatAmqpPublishes() throws Exception {
        var consumer = subscribe("c", 5);
        var amqp = broker.client();
        var large = noise(2 * MIB);
        publish("from nsq");
        amqp.publish("", "t", withHeaders(Map.of("dropped", true)), "from amqp");
        amqp.publish("", "t", PERSISTENT, large);

        assertThat(consumer.finish(2)).containsExactly("from nsq/1", "from amqp/1");
        assertThat(consumer.next().body()).isEqualTo(ByteBuffer.wrap(large));
        assertThat(amqp.consume("t", 10, FROM_FIRST).take(2)).containsExactly("from nsq", "from amqp");
    }

    @Test
    void topicMadeByNsqCanBeDeclaredAsAStreamAndDoesNotStopAQueueOfItsName() throws Exception {
        publish("topic");
        connect().send("PUB q", "topic").ok();
        var amqp = broker.client();

        amqp.queue("t", Map.of("x-queue-type", "stream"));
        amqp.queue("q");
        amqp.fill("q", "queue");
        restart();

        assertThat(broker.client().consume("t", 10, FROM_FIRST).take(1)).containsExactly("topic");
        assertThat(broker.client().drain("q")).containsExactly("queue");
        var consumer = connect().subscribe("q", "c", 5);
        assertThat(consumer.finish(1)).containsExactly("topic/1");
        consumer.drain();
    }

    @Test
    void topicMadeInAnotherWayTakesASegmentSizeFromItsFirstDeclarationAsAStream() throws Exception {
        var sized = Map.<String, Object>of("x-queue-type", "stream", "x-stream-max-segment-size-bytes", 500_000);
        publish("topic");
        connect().send("PUB imported", "topic").ok();
        broker.http().put("/api/braid/v1/topics/%2F/created", Map.of());

        broker.client().queue("t", sized);
        broker.client().queue("created", sized);
        var imported = Map.of("name", "imported", "vhost", "/", "durable", true, "arguments", sized);
        broker.http().post("/api/definitions", Map.of("queues", List.of(imported)));
        restart();

        var amqp = broker.client();
        for (var name : List.of("t", "created", "imported")) {
            amqp.queue(name, sized);
            assertThat(amqp.attempt(other -> other.queue(name, Map.of("x-queue-type", "stream"))))
                    .contains("406", "x-stream-max-segment-size-bytes");
        }
    }

    @Test
    void deletingTheStreamDisconnectsNsqConsumers() throws Exception {
        var amqp = broker.client();
        amqp.queue("t", Map.of("x-queue-type", "stream"));
        var consumer = subscribe("c", 1);

        amqp.channel().queueDelete("t");

        consumer.awaitClose();
        assertThat(topicNames()).isEmpty();
    }

    @Test
    void channelGetsEveryPartitionAndKeepsItsPlaceInEach() throws Exception {
        fillFourPartitions();
        publish("40");
        var before = subscribe("c", 41);
        var marks = new ArrayList<>(before.finish(20));
        for (int held = 0; held < 21; held++) {
            before.next();
        }
        before.drain();

        restart();
        var after = subscribe("c", 41);
        marks.addAll(after.finish(21));
        after.drain();

        assertThat(marks)
                .map(mark -> mark.substring(0, mark.indexOf('/')))
                .containsExactlyInAnyOrderElementsOf(numbers(0, 41));
        assertThat(marks.subList(20, 41)).allMatch(mark -> mark.endsWith("/2"));
    }

    @Test
    void amqpReadsEachPartitionInOrderOrOneFromAnOffset() throws Exception {
        fillFourPartitions();
        broker.restart();
        var amqp = broker.client();
        var all = amqp.consume("t", 100, FROM_FIRST);
        var partitions = new HashMap<Object, List<Integer>>();
        var partitionOfKey = new HashMap<String, Object>();

        for (int i = 0; i < 40; i++) {
            var delivery = all.next();
            var partition = header(delivery, "x-stream-partition");
            partitions.computeIfAbsent(partition, absent -> new ArrayList<>()).add(Integer.valueOf(mark(delivery)));
            assertThat(partitionOfKey.computeIfAbsent(delivery.getEnvelope().getRoutingKey(), absent -> partition))
                    .isEqualTo(partition);
        }

        assertThat(partitions).hasSize(4);
        for (var partition : partitions.entrySet()) {
            assertThat(partition.getValue()).isSorted();
            var one = amqp.sibling()
                    .consume("t", 100, Map.of("x-stream-partition", partition.getKey(), "x-stream-offset", 1));
            assertThat(one.take(1)).containsExactly(partition.getValue().get(1).toString());
        }
        assertThat(amqp.attempt(other -> other.consume("t", 1, Map.of("x-stream-offset", 1))))
                .startsWith("channel 406");
        assertThat(amqp.attempt(other -> other.consume("t", 1, Map.of("x-stream-partition", 4))))
                .startsWith("channel 406");
    }

    /** Publishes the numbers below 40 under 20 routing keys. */
    private void fillFourPartitions() throws Exception {
        var amqp = broker.client();
        amqp.queue("t", Map.of("x-queue-type", "stream", "x-partitions", 4));
        amqp.channel().queueBind("t", "amq.fanout", "");
        for (int i = 0; i < 40; i++) {
            amqp.publish("amq.fanout", "key-" + i % 20, Integer.toString(i));
        }
    }
}
