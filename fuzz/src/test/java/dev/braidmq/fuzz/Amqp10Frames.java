package dev.braidmq.fuzz;

import static dev.braidmq.fuzz.Amqp10Client.WINDOW;
import static dev.braidmq.fuzz.Amqp10Values.NULL;
import static dev.braidmq.fuzz.Amqp10Values.array;
import static dev.braidmq.fuzz.Amqp10Values.binary;
import static dev.braidmq.fuzz.Amqp10Values.composite;
import static dev.braidmq.fuzz.Amqp10Values.described;
import static dev.braidmq.fuzz.Amqp10Values.flag;
import static dev.braidmq.fuzz.Amqp10Values.join;
import static dev.braidmq.fuzz.Amqp10Values.map;
import static dev.braidmq.fuzz.Amqp10Values.string;
import static dev.braidmq.fuzz.Amqp10Values.symbol;
import static dev.braidmq.fuzz.Amqp10Values.ubyte;
import static dev.braidmq.fuzz.Amqp10Values.uint;
import static dev.braidmq.fuzz.Amqp10Values.wide;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import java.util.Arrays;

/** Turns a fuzzer's bytes into the frames of one session, which starts with a link of each kind so that they get far. */
final class Amqp10Frames {
    private static final int ATTACH = 0x12;
    private static final int FLOW = 0x13;
    private static final int TRANSFER = 0x14;
    private static final int DISPOSITION = 0x15;
    private static final int DETACH = 0x16;
    private static final int ACCEPTED = 0x24;
    private static final int MODIFIED = 0x27;
    private static final int SOURCE = 0x28;
    private static final int TARGET = 0x29;

    private static final String[] TARGETS = {"/exchanges/all/a.b", null};
    private static final String[] SOURCES = {"/queues/plain", "/queues/quorum", "/queues/stream"};
    private static final int REQUESTS = TARGETS.length + SOURCES.length;
    private static final int RESPONSES = REQUESTS + 1;
    private static final int MAX_HANDLE = RESPONSES + 3;
    private static final String[] CAPABILITIES = {"temporary-queue", "rabbitmq:volatile-queue"};

    private final FuzzedDataProvider data;
    private final Amqp10Messages values;
    private final Amqp10Client client;
    private final int channel;
    private int nextDeliveryId;
    private int nextTransferId;

    Amqp10Frames(FuzzedDataProvider data, Amqp10Client client, int channel) {
        this.data = data;
        this.values = new Amqp10Messages(data);
        this.client = client;
        this.channel = channel;
    }

    /** Returns frames that send one message to a new queue, and receive it. */
    static byte[][] thereAndBack(String queue) {
        byte[] message = described(Amqp10Messages.DATA, binary(new byte[10]));
        return new byte[][] {
            attach("in", 0, true, string(queue), NULL),
            attach("out", 1, false, string(queue), NULL),
            flow(0, 0, 1),
            join(composite(TRANSFER, uint(1), uint(0), binary(new byte[1]), uint(0)), message)
        };
    }

    void begin() {
        nextDeliveryId = 0;
        nextTransferId = 0;
        client.begin(channel, WINDOW);
        int handle = 0;
        for (String address : TARGETS) {
            send(attach("link" + handle, handle++, false, address == null ? NULL : string(address), NULL));
        }
        for (String address : SOURCES) {
            send(attach("link" + handle, handle, true, string(address), NULL));
            send(flow(handle++, 0, 3));
        }
        byte[] paired = map(symbol("paired"), flag(true));
        send(attach("pair", REQUESTS, false, string("/management"), paired));
        send(attach("pair", RESPONSES, true, string("/management"), paired));
        send(flow(RESPONSES, 0, 100));
    }

    void writeOne() {
        switch (data.consumeInt(0, 15)) {
            case 0, 1, 2, 3 ->
                deliver(values.rarely() ? handle() : data.consumeInt(0, 1), values.message(), values.maybe());
            case 4, 5 -> deliver(REQUESTS, values.request(), true);
            case 6, 7, 8 -> send(disposition());
            case 9, 10 ->
                send(composite(
                        FLOW,
                        values.or(NULL),
                        values.or(uint(values.maybe() ? data.consumeInt(0, 20) : WINDOW)),
                        values.or(uint(nextTransferId)),
                        uint(WINDOW),
                        values.or(uint(handle())),
                        values.or(uint(data.consumeInt(0, 7))),
                        uint(values.number()),
                        NULL,
                        flag(values.maybe()),
                        flag(values.maybe())));
            case 11, 12 -> attachAnew(handle());
            case 13 -> send(composite(DETACH, values.or(uint(handle())), values.or(flag(values.maybe()))));
            case 14 -> {
                send(composite(Amqp10Client.END));
                begin();
            }
            default ->
                client.frame(values.rarely() ? 1 : 0, channel, described(data.consumeInt(0x10, 0x19), values.bytes()));
        }
    }

    private void deliver(int handle, byte[] message, boolean settled) {
        if (values.rarely()) {
            message[data.consumeInt(0, message.length - 1)] = data.consumeByte();
        }
        int id = nextDeliveryId++;
        int step = values.maybe() ? Math.max(data.consumeInt(1, 700), message.length / 20) : message.length;
        boolean goesOn = true;
        for (int at = 0; goesOn && at < message.length; at += step) {
            int end = Math.min(at + step, message.length);
            goesOn = !values.rarely();
            byte[] aborted = flag(!goesOn && values.maybe());
            byte[] transfer = composite(
                    TRANSFER,
                    uint(handle),
                    values.or(uint(id)),
                    binary(new byte[1]),
                    uint(0),
                    flag(settled),
                    flag(end < message.length),
                    NULL,
                    NULL,
                    NULL,
                    aborted);
            send(join(transfer, Arrays.copyOfRange(message, at, end)));
            nextTransferId++;
        }
    }

    private byte[] disposition() {
        int outcome = data.consumeInt(ACCEPTED, MODIFIED);
        byte[] state = outcome == MODIFIED
                ? composite(MODIFIED, flag(values.maybe()), flag(values.maybe()), values.or(values.annotations()))
                : composite(outcome);
        byte[] first = uint(data.consumeInt(0, 12));
        byte[] last = values.maybe() ? uint(values.number()) : NULL;
        return composite(
                DISPOSITION, values.or(flag(true)), values.or(first), last, flag(!values.maybe()), values.or(state));
    }

    private void attachAnew(int handle) {
        send(composite(DETACH, uint(handle), flag(true)));
        boolean dynamic = data.consumeInt(0, 5) == 5;
        byte[] address = dynamic ? NULL : values.address();
        byte[] expiry = values.or(symbol("link-detach"));
        byte[] capabilities = dynamic ? array(symbol(data.pickValue(CAPABILITIES)), 1) : values.or(NULL);
        byte[] source = composite(
                SOURCE,
                address,
                values.or(NULL),
                expiry,
                NULL,
                flag(dynamic),
                values.or(NULL),
                NULL,
                values.maybe() ? values.or(values.filters()) : NULL,
                values.or(NULL),
                values.or(NULL),
                capabilities);
        byte[] target = composite(TARGET, address, NULL, expiry, NULL, flag(dynamic), values.or(NULL), capabilities);
        byte[] maxBytes = values.rarely() ? wide(0x80, values.number()) : NULL;
        boolean receives = values.maybe();
        send(composite(
                ATTACH,
                values.or(string("new" + handle)),
                values.or(uint(handle)),
                flag(receives),
                values.or(ubyte(data.consumeInt(0, 2))),
                values.or(NULL),
                values.or(source),
                values.or(target),
                values.or(NULL),
                NULL,
                values.or(uint(0)),
                maxBytes,
                NULL,
                NULL,
                map(symbol("rabbitmq:priority"), values.or(NULL))));
        if (receives) {
            send(flow(handle, nextTransferId, 5));
        }
    }

    private int handle() {
        return data.consumeInt(0, MAX_HANDLE);
    }

    private void send(byte[] body) {
        client.send(channel, body);
    }

    /** A link with properties is one of a pair, whose transfers are settled. */
    private static byte[] attach(String name, int handle, boolean receives, byte[] address, byte[] properties) {
        byte[] mode = ubyte(Arrays.equals(properties, NULL) ? 2 : 1);
        return composite(
                ATTACH,
                string(name),
                uint(handle),
                flag(receives),
                mode,
                NULL,
                composite(SOURCE, address),
                composite(TARGET, address),
                NULL,
                NULL,
                uint(0),
                NULL,
                NULL,
                NULL,
                properties);
    }

    private static byte[] flow(int handle, int nextTransferId, int credit) {
        return composite(
                FLOW, NULL, uint(WINDOW), uint(nextTransferId), uint(WINDOW), uint(handle), uint(0), uint(credit));
    }
}
