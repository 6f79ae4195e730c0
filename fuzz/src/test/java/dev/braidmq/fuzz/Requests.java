package dev.braidmq.fuzz;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns a fuzzer's bytes into whole frames, mostly with words that the broker knows, so that they get far. */
final class Requests {
    private static final List<String> QUEUES = words(Topology.QUEUES + "  new amq.rabbitmq.reply-to");
    private static final List<String> EXCHANGES = words(" " + Topology.EXCHANGES + " new amq.topic amq.headers");
    private static final List<String> KEYS = words(Topology.QUEUES + "  1 0 a.b # *.b #.#.a 99999999999");
    private static final List<String> TYPES = words("direct fanout topic headers x-consistent-hash x-delayed-message");
    private static final List<String> FIELDS = words("x-queue-type x-message-ttl x-expires x-max-length"
            + " x-max-length-bytes x-overflow x-dead-letter-exchange x-dead-letter-routing-key x-delivery-limit"
            + " x-consumer-timeout x-max-age x-max-priority x-single-active-consumer x-partitions x-priority"
            + " x-stream-offset x-stream-partition x-match x-delay x-delayed-type x-death alternate-exchange"
            + " hash-header hash-property CC BCC a");
    private static final List<String> TEXTS = words("classic quorum stream drop-head reject-publish"
            + " reject-publish-dlx first last next 1s 7D all any any-with-x message_id timestamp direct topic");
    private static final List<String> EXPIRATIONS = words("0 1 1000 -1 315360000000");
    private static final long[] NUMBERS = {0, 1, 2, 3, 255, 1000, -1, 1L << 31, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final int[] BODY_BYTES = {0, 1, 100, EngineRig.PART_BYTES, EngineRig.PART_BYTES + 1, 5000, 9000};
    private static final int[] BARE_METHODS = {Methods.TX_SELECT, Methods.TX_COMMIT, Methods.TX_ROLLBACK};
    private static final int[] SETTLEMENTS = {Methods.BASIC_ACK, Methods.BASIC_NACK, Methods.BASIC_REJECT};
    private static final int[] FLAG_METHODS = {Methods.CONFIRM_SELECT, Methods.BASIC_RECOVER, Methods.CHANNEL_FLOW};

    private final FuzzedDataProvider data;
    private final Client client;
    private final WireWriter out;

    Requests(FuzzedDataProvider data, Client client) {
        this.data = data;
        this.client = client;
        this.out = client.out;
    }

    void writeOne() {
        int channel = data.consumeInt(1, 2);
        switch (data.consumeInt(0, 19)) {
            case 0 -> endWithTable(queue(channel, Methods.QUEUE_DECLARE));
            case 1 -> endWithTable(exchange(channel, Methods.EXCHANGE_DECLARE).shortString(word(TYPES)));
            case 2 -> endWithTable(route(queue(channel, Methods.QUEUE_BIND)));
            case 3 ->
                route(queue(channel, Methods.QUEUE_UNBIND)).table(table(0)).end();
            case 4 -> endWithTable(route(exchange(channel, Methods.EXCHANGE_BIND)));
            case 5 -> endWithTable(route(exchange(channel, Methods.EXCHANGE_UNBIND)));
            case 6 -> endWithFlags(queue(channel, Methods.QUEUE_PURGE));
            case 7 -> endWithFlags(queue(channel, Methods.QUEUE_DELETE));
            case 8 -> endWithFlags(exchange(channel, Methods.EXCHANGE_DELETE));
            case 9 -> endWithTable(queue(channel, Methods.BASIC_CONSUME).shortString(word(KEYS)));
            case 10 -> endWithFlags(out.method(channel, Methods.BASIC_CANCEL).shortString(word(KEYS)));
            case 11 -> endWithFlags(queue(channel, Methods.BASIC_GET));
            case 12 ->
                endWithFlags(out.method(channel, data.pickValue(SETTLEMENTS)).longInt(number()));
            case 13 ->
                endWithFlags(out.method(channel, Methods.BASIC_QOS).integer(0).shortInt((int) number()));
            case 14 -> out.method(channel, data.pickValue(BARE_METHODS)).end();
            case 15 -> endWithFlags(out.method(channel, data.pickValue(FLAG_METHODS)));
            case 16 -> {
                client.close(channel);
                client.open(channel);
            }
            case 17 ->
                out.begin(data.consumeInt(0, 8), data.consumeInt(0, 3))
                        .raw(ByteBuffer.wrap(bytes()))
                        .end();
            default -> publish(channel);
        }
    }

    private void publish(int channel) {
        endWithFlags(exchange(channel, Methods.BASIC_PUBLISH).shortString(word(KEYS)));
        Properties properties = Topology.properties(data.consumeInt(1, 2), data.consumeInt(0, 255));
        ByteBuffer bytes = switch (data.consumeInt(0, 5)) {
            case 0 -> properties.bytes();
            case 1 -> properties.with(Property.EXPIRATION, word(EXPIRATIONS)).bytes();
            case 2 -> properties.with(Property.REPLY_TO, word(QUEUES)).bytes();
            case 3 -> ByteBuffer.wrap(bytes());
            default -> properties.withHeaders(Set.of(), table(0)).bytes();
        };
        client.content(channel, bytes, data.pickValue(BODY_BYTES));
    }

    private WireWriter queue(int channel, int method) {
        return client.about(channel, method, word(QUEUES));
    }

    private WireWriter exchange(int channel, int method) {
        return client.about(channel, method, word(EXCHANGES));
    }

    private WireWriter route(WireWriter frame) {
        return frame.shortString(word(EXCHANGES)).shortString(word(KEYS));
    }

    private void endWithFlags(WireWriter frame) {
        frame.octet(data.consumeByte()).end();
    }

    private void endWithTable(WireWriter frame) {
        frame.octet(data.consumeByte()).table(table(0)).end();
    }

    private Map<String, Value> table(int depth) {
        Map<String, Value> table = new LinkedHashMap<>();
        for (int count = data.consumeInt(0, 3); count > 0; count--) {
            table.put(word(FIELDS), value(depth));
        }
        return table;
    }

    private Value value(int depth) {
        return switch (data.consumeInt(0, depth < 2 ? 11 : 9)) {
            case 0 -> new Value.Whole(number());
            case 1 -> new Value.Whole(data.consumeLong());
            case 2 -> new Value.Chars(word(TEXTS));
            case 3 -> new Value.Chars(word(EXCHANGES));
            case 4 -> new Value.Chars(word(KEYS));
            case 5 -> new Value.Flag(data.consumeBoolean());
            case 6 -> new Value.Time(number());
            case 7 -> new Value.Real(data.consumeDouble());
            case 8 -> new Value.Decimal(BigDecimal.valueOf(data.consumeInt(), data.consumeInt(0, 255)));
            case 9 -> new Value.Nothing();
            case 10 -> new Value.Array(List.of(value(depth + 1), value(depth + 1)));
            default -> new Value.Table(table(depth + 1));
        };
    }

    private long number() {
        return data.pickValue(NUMBERS);
    }

    private String word(List<String> known) {
        int choice = data.consumeInt(0, known.size());
        return choice < known.size() ? known.get(choice) : Text.decode(bytes());
    }

    private byte[] bytes() {
        return data.consumeBytes(data.consumeInt(0, 31));
    }

    /** Splits at each space, so that two in a row give the empty word. */
    private static List<String> words(String text) {
        return List.of(text.split(" ", -1));
    }
}
