package dev.braidmq.fuzz;

import static dev.braidmq.fuzz.Amqp10Values.NULL;
import static dev.braidmq.fuzz.Amqp10Values.array;
import static dev.braidmq.fuzz.Amqp10Values.binary;
import static dev.braidmq.fuzz.Amqp10Values.composite;
import static dev.braidmq.fuzz.Amqp10Values.described;
import static dev.braidmq.fuzz.Amqp10Values.flag;
import static dev.braidmq.fuzz.Amqp10Values.join;
import static dev.braidmq.fuzz.Amqp10Values.list;
import static dev.braidmq.fuzz.Amqp10Values.map;
import static dev.braidmq.fuzz.Amqp10Values.string;
import static dev.braidmq.fuzz.Amqp10Values.symbol;
import static dev.braidmq.fuzz.Amqp10Values.ubyte;
import static dev.braidmq.fuzz.Amqp10Values.uint;
import static dev.braidmq.fuzz.Amqp10Values.wide;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns a fuzzer's bytes into values, messages, filters and management requests, mostly with words that the broker knows. */
final class Amqp10Messages {
    static final int DATA = 0x75;

    private static final List<String> ADDRESSES = words("/queues/plain /queues/quorum /queues/stream /queues/ranked"
            + " /exchanges/all/a.b /exchanges/later/a.b /exchanges/amq.headers /queues/new /exchanges/new /queues/%"
            + " /queue/new /queue /topic/# /exchange/all/a.b /amq/queue/plain new /management"
            + " /queues/amq.rabbitmq.reply-to.a.b");
    private static final List<String> PATHS = words("/queues/new /queues/plain /queues/quorum /queues/stream/messages"
            + " /queues/plain/messages /exchanges/new /exchanges/all /bindings /bindings?src=all&dstq=plain&key=%23"
            + " /bindings/src=all;dstq=plain;key=%23;args= /auth/tokens");
    private static final List<String> METHODS = words("PUT GET DELETE POST");
    private static final List<String> ANNOTATIONS =
            words("x-opt-a x-cc x-opt-delivery-time x-opt-delivery-delay x-delay"
                    + " x-stream-filter-value x-basic-type x-opt-deaths x-death x-delivery-count x-exchange");
    private static final List<String> NAMES = words("a b CC x-match x-queue-type x-max-length x-message-ttl x-order-by"
            + " x-fair-by x-dedup-window x-delivery-limit x-single-active-consumer x-overflow x-delayed-type");
    private static final List<String> FIELDS = words("subject message-id group-id creation-time content-type user-id");
    private static final List<String> TEXTS =
            words("a a.b guest classic quorum stream topic headers first last 1h &p:a &s:b group-id amqp-1.0");
    private static final List<String> SQL =
            words("a b p.subject h.priority [a] 1 1.5E0 'a%' TRUE NULL UTC() 0x01 = <> <"
                    + " + - * / % ( ) , AND OR NOT IS IN LIKE ESCAPE");
    private static final long[] NUMBERS = {0, 1, 2, 3, 10, 1000, 1L << 31, -1, 1_800_000_002_000L, Long.MAX_VALUE};
    private static final int[] BODY_BYTES = {1, 0, 100, EngineRig.PART_BYTES, EngineRig.PART_BYTES + 1, 5000, 9000};
    private static final int MAX_DEPTH = 3;

    private final FuzzedDataProvider data;

    Amqp10Messages(FuzzedDataProvider data) {
        this.data = data;
    }

    byte[] message() {
        return join(
                maybe() ? composite(0x70, or(flag(true)), or(ubyte(data.consumeByte())), or(uint(number()))) : none(),
                rarely() ? described(0x71, annotations()) : none(),
                maybe() ? described(0x72, annotations()) : none(),
                maybe() ? properties() : none(),
                maybe() ? described(0x74, entries(NAMES, Amqp10Values::string, 1)) : none(),
                body(),
                rarely() ? body() : none(),
                rarely() ? described(0x78, annotations()) : none());
    }

    byte[] request() {
        byte[] arguments = entries(NAMES, Amqp10Values::string, 1);
        byte[] body = switch (data.consumeInt(0, 4)) {
            case 0 -> NULL;
            case 1 -> map(string("arguments"), arguments, string("auto_delete"), or(flag(maybe())));
            case 2 -> map(string("arguments"), arguments, string("type"), value(0));
            case 3 ->
                map(
                        string("source"), or(string("all")),
                        string("destination_queue"), or(string("plain")),
                        string("binding_key"), value(0),
                        string("arguments"), arguments);
            default -> value(0);
        };
        byte[] properties =
                composite(0x73, value(0), NULL, or(string(word(PATHS))), or(string(word(METHODS))), string("$me"));
        return join(properties, described(0x77, body));
    }

    byte[] filters() {
        return map(
                symbol("offset"),
                described("rabbitmq:stream-offset-spec", or(string("first"))),
                symbol("sql-filter"),
                switch (data.consumeInt(0, 3)) {
                    case 0 -> described("amqp:sql-filter", string(expression()));
                    case 1 -> described("rabbitmq:stream-filter", value(0));
                    default -> NULL;
                },
                symbol("fields"),
                maybe() ? described("amqp:properties-filter", entries(FIELDS, Amqp10Values::symbol, 1)) : NULL,
                symbol("named"),
                maybe()
                        ? described("amqp:application-properties-filter", entries(NAMES, Amqp10Values::string, 1))
                        : NULL);
    }

    byte[] annotations() {
        return entries(ANNOTATIONS, Amqp10Values::symbol, 0);
    }

    byte[] address() {
        return or(string(word(ADDRESSES)));
    }

    /** Returns what belongs in a place, or now and then any value. */
    byte[] or(byte[] fitting) {
        return rarely() ? value(0) : fitting;
    }

    long number() {
        return data.pickValue(NUMBERS);
    }

    boolean maybe() {
        return data.consumeBoolean();
    }

    boolean rarely() {
        return data.consumeInt(0, 31) == 31;
    }

    byte[] bytes() {
        return data.consumeBytes(data.consumeInt(0, 40));
    }

    private byte[] properties() {
        byte[] time = wide(0x83, number());
        return composite(
                0x73,
                value(MAX_DEPTH),
                or(NULL),
                address(),
                or(string("a.b")),
                address(),
                or(NULL),
                or(symbol("a")),
                or(NULL),
                or(time),
                or(time),
                or(string(word(TEXTS))),
                or(uint(1)));
    }

    private byte[] body() {
        return switch (data.consumeInt(0, 5)) {
            case 3 -> described(0x77, value(0));
            case 4 -> described(0x76, or(list(value(1))));
            case 5 -> described(0x77, string("x".repeat(data.pickValue(BODY_BYTES))));
            default -> described(DATA, or(binary(new byte[data.pickValue(BODY_BYTES)])));
        };
    }

    private byte[] entries(List<String> keys, Function<String, byte[]> encoder, int depth) {
        byte[][] items = new byte[2 * data.consumeInt(0, 3)][];
        for (int at = 0; at < items.length; at += 2) {
            items[at] = or(encoder.apply(word(keys)));
            items[at + 1] = value(depth);
        }
        return map(items);
    }

    private byte[] value(int depth) {
        return switch (data.consumeInt(0, depth < MAX_DEPTH ? 13 : 9)) {
            case 0 -> string(word(TEXTS));
            case 1 -> NULL;
            case 2 -> flag(maybe());
            case 3 -> uint(number());
            case 4 -> wide(data.consumeInt(0x80, 0x84), number());
            case 5 -> symbol(word(TEXTS));
            case 6 -> binary(bytes());
            case 7 -> string("é".repeat(data.consumeInt(0, 300)));
            case 8 -> join(new byte[] {(byte) 0x98}, new byte[16]);
            case 9 -> join(new byte[] {data.consumeByte()}, bytes());
            case 10 -> list(value(depth + 1), value(depth + 1));
            case 11 -> map(symbol(word(NAMES)), value(depth + 1));
            case 12 -> array(value(depth + 1), data.consumeInt(0, 3));
            default -> described(data.consumeByte(), value(depth + 1));
        };
    }

    private String expression() {
        return String.join(
                " ",
                Stream.generate(() -> word(SQL)).limit(data.consumeInt(1, 9)).toList());
    }

    private String word(List<String> known) {
        return rarely() ? data.consumeString(20) : data.pickValue(known);
    }

    private static byte[] none() {
        return new byte[0];
    }

    private static List<String> words(String text) {
        return List.of(text.split(" ", -1));
    }
}
