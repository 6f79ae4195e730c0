package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.rocketmq.common.message.Message;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every protocol publishes to every protocol. Three share the topic "t", and a link joins Redis's list to it. */
class MatrixTest extends WithAllClients {
    enum Protocol {
        AMQP,
        NSQ,
        ROCKETMQ,
        REDIS
    }

    /** Tiny, binary, worth compressing, worth compressing and larger than a part, and larger than a part as it is. */
    private static final List<byte[]> BODIES =
            List.of(bytes("é"), noise(700), bytes("abc".repeat(9000)), bytes("de".repeat(200_000)), noise(300_000));

    static Stream<Arguments> pairs() {
        return Stream.of(Protocol.values())
                .flatMap(from -> Stream.of(Protocol.values()).map(to -> Arguments.of(from, to)));
    }

    @ParameterizedTest(name = "{0} to {1}")
    @MethodSource("pairs")
    void bodiesArriveInOrderAndByteForByte(Protocol from, Protocol to) throws Exception {
        amqp().queue("t", STREAM);
        if ((from == Protocol.REDIS) != (to == Protocol.REDIS)) {
            link(from == Protocol.REDIS ? "list:t" : "topic:t", from == Protocol.REDIS ? "topic:t" : "list:t");
        }

        for (var body : BODIES) {
            switch (from) {
                case AMQP -> amqp().publish("", "t", PERSISTENT, body);
                case NSQ -> nsqPublisher().publish("t", body);
                case ROCKETMQ -> producer().send(new Message("t", body));
                case REDIS -> redis().rpush(bytes("t"), body);
            }
        }

        assertThat(receive(to)).containsExactlyElementsOf(BODIES);
    }

    private List<byte[]> receive(Protocol protocol) throws Exception {
        var bodies = new ArrayList<byte[]>();
        switch (protocol) {
            case AMQP -> {
                var inbox = amqp().consume("t", 10, Map.of("x-stream-offset", "first"));
                while (bodies.size() < BODIES.size()) {
                    bodies.add(inbox.next().getBody());
                }
            }
            case NSQ -> {
                var arriving = nsqSubscriber("c");
                eventually(() -> assertThat(arriving).hasSameSizeAs(BODIES));
                bodies.addAll(arriving);
            }
            case ROCKETMQ -> read(BODIES.size()).forEach(message -> bodies.add(message.getBody()));
            case REDIS ->
                BODIES.forEach(body -> bodies.add(redis().blpop(10, bytes("t")).get(1)));
        }
        return bodies;
    }
}
