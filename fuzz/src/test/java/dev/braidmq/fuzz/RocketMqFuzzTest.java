package dev.braidmq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.braidmq.rocketmq.RocketMqProtocol;
import dev.braidmq.rocketmq.connection.RocketMqOptions;
import dev.braidmq.store.disk.SimulatedDisk;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Whatever a RocketMQ client sends, the broker meets no error of its own, serves the next, and leaves sound data. */
class RocketMqFuzzTest {
    private static final int SEGMENT_BYTES = 64 << 10;
    private static final int MAX_REQUESTS = 32;
    private static final int MAX_MESSAGE_BYTES = 4 * EngineRig.PART_BYTES;
    static final RocketMqOptions OPTIONS =
            new RocketMqOptions(MAX_MESSAGE_BYTES, Duration.ofMinutes(1), 4096, null, 0, reached -> reached, null);

    static final int PULL = 11;
    private static final int HEARTBEAT = 34;
    static final int SEND = 310;
    private static final int BATCH = 320;
    private static final int[] CODES = {
        SEND, SEND, SEND, PULL, PULL, BATCH, HEARTBEAT, 10, 12, 14, 15, 17, 26, 28, 29, 30, 31, 32, 33, 35, 36, 36, 37,
        37, 38, 41, 42, 46, 102, 105, 106, 200, 201, 202, 203, 204, 206, 207, 208, 215, 216, 222, 300, 307, 309, 315,
        324, 325, 351, 361, 401, 303, 304, 314, 317, 319, 328, 343, 345
    };

    /** These take the place of the last of those, which is one of them. */
    private static final int[] POP_CODES = {200050, 200050, 200051, 200053, 200151, 370, 400, 401};

    /** Every request carries all of these, so that one which is left alone is valid whatever its code. */
    private static final String USUAL_FIELDS = """
            a=p b=t c=TBW102 d=2 e=0 f=0 g=1 h=0 i= j=0 l=2 m=false topic=t group=g groupName=g consumerGroup=g \
            producerGroup=p clientID=c clientId=c queueId=0 queueOffset=0 commitOffset=1 maxMsgNums=4 maxMsgBytes=999 \
            sysFlag=7 suspendTimeoutMillis=9999 subscription=* expressionType=TAG subVersion=0 key=k maxNum=4 \
            beginTimestamp=0 endTimestamp=9999999999999 timestamp=0 isForce=true delayLevel=0 maxReconsumeTimes=2 \
            commitOrRollback=8 tranStateTableOffset=0 readQueueNums=3 writeQueueNums=3 perm=6 bornTimestamp=1 flag=0 \
            defaultTopicQueueNums=2 reconsumeTimes=0 msgId=k srcGroup=g destGroup=h statsName=TOPIC_PUT_NUMS statsKey=t""";

    private static final String[] VALUES = {
        "",
        "0",
        "1",
        "2",
        "4",
        "12",
        "48",
        "769",
        "-1",
        "2147483647",
        "9223372036854775807",
        "true",
        "t",
        "u",
        "g",
        "h",
        "%RETRY%g",
        "%DLQ%g",
        "TBW102",
        "DefaultCluster_REPLY_TOPIC",
        "SQL92",
        "k || t",
        "KEYS > 1",
        "x".repeat(200)
    };
    private static final String[] PROPERTIES =
            "TAGS KEYS UNIQ_KEY DELAY TIMER_DELAY_MS TIMER_DELAY_SEC TIMER_DELIVER_MS RETRY_TOPIC".split(" ", -1);
    private static final long[] PAUSES_MILLIS = {1, 2000, 11_000, 61_000, 4 * 86_400_000L};

    private static Server server;

    @BeforeAll
    static void listen() throws IOException {
        server = new Server((engine, gate) -> new RocketMqProtocol(engine, gate, OPTIONS));
    }

    @AfterAll
    static void close() {
        server.close();
    }

    @FuzzTest
    void noClientHarmsTheBroker(FuzzedDataProvider data) throws IOException {
        SimulatedDisk disk = server.start(SEGMENT_BYTES);
        try (RocketMqClient client = new RocketMqClient(server)) {
            if (data.consumeInt(0, 7) > 0) {
                converse(data, client);
            }
            client.hangUp(lastBytes(data));
            anotherClientIsServed();
        } finally {
            server.stop();
        }
        Disks.assertSound(disk);
    }

    private static void converse(FuzzedDataProvider data, RocketMqClient client) throws IOException {
        client.request(SEND, usualFields(), new byte[1], false, false);
        client.request(HEARTBEAT, Map.of(), document("t", "*"), false, false);
        boolean open = client.roundTrip();
        for (int count = 0; open && count < MAX_REQUESTS && data.consumeInt(0, 31) > 0; count++) {
            int code = data.pickValue(CODES);
            Map<String, String> fields = fields(data, client);
            if (code == CODES[CODES.length - 1]) {
                code = data.pickValue(POP_CODES);
                addPopFields(data, fields);
            }
            client.request(code, fields, body(data, code), data.consumeBoolean(), data.consumeInt(0, 7) == 7);
            if (data.consumeBoolean()) {
                open = client.roundTrip();
                server.advance(data.pickValue(PAUSES_MILLIS));
            }
        }
        if (open) {
            client.roundTrip();
        }
    }

    static Map<String, String> usualFields() {
        Map<String, String> fields = new TreeMap<>();
        for (String field : USUAL_FIELDS.split(" ", -1)) {
            fields.put(field.substring(0, field.indexOf('=')), field.substring(field.indexOf('=') + 1));
        }
        return fields;
    }

    private static Map<String, String> fields(FuzzedDataProvider data, RocketMqClient client) {
        Map<String, String> fields = usualFields();
        String address = client.addresses.isEmpty()
                ? "0"
                : data.pickValue(client.addresses).toString();
        fields.putAll(Map.of("offset", address, "commitLogOffset", address, "i", properties(data)));
        switch (data.consumeInt(0, 7)) {
            case 5 -> fields.putAll(Map.of("f", "4", "i", "TRAN_MSG\1true\2PGROUP\1p\2" + fields.get("i")));
            case 6 -> fields.put("i", "REPLY_TO_CLIENT\1c\2CORRELATION_ID\1k\2MSG_TYPE\1reply\2");
            case 7 -> fields.putAll(Map.of("AccessKey", "guest", "Signature", value(data)));
            default -> {}
        }
        List<String> names = List.copyOf(fields.keySet());
        for (int changes = data.consumeInt(0, 3); changes > 0; changes--) {
            fields.compute(data.pickValue(names), (name, usual) -> data.consumeInt(0, 7) == 0 ? null : value(data));
        }
        return fields;
    }

    private static void addPopFields(FuzzedDataProvider data, Map<String, String> fields) {
        Map<String, String> usual = new TreeMap<>(Map.of("invisibleTime", "5000", "pollTime", "9999", "offset", "0"));
        usual.putAll(Map.of("exp", "*", "expType", "TAG", "order", "false", "initMode", "0", "attemptId", "a"));
        usual.put("extraInfo", "0 " + value(data) + " 5000 0 " + data.consumeInt(0, 1) + " broker-a 0 0");
        String handle = "v1 t broker-a " + value(data) + " k";
        usual.put("recallHandle", Base64.getUrlEncoder().encodeToString(handle.getBytes(UTF_8)));
        usual.forEach((name, text) -> fields.put(name, data.consumeInt(0, 7) == 7 ? value(data) : text));
    }

    private static String properties(FuzzedDataProvider data) {
        return "KEYS\1k\2" + (data.consumeBoolean() ? data.pickValue(PROPERTIES) + "\1" + value(data) : "");
    }

    private static String value(FuzzedDataProvider data) {
        return data.consumeInt(0, 7) == 7 ? data.consumeString(12) : data.pickValue(VALUES);
    }

    private static byte[] body(FuzzedDataProvider data, int code) {
        byte[] body = switch (code) {
            case SEND -> new byte[data.consumeInt(0, MAX_MESSAGE_BYTES + 1)];
            case BATCH -> batch(data);
            case 400, 401, 200151 -> popDocument(value(data), data.consumeInt(-1, 3));
            default -> document(value(data), value(data));
        };
        for (int edits = data.consumeInt(-3, 3); edits > 0 && body.length > 0; edits--) {
            body[data.consumeInt(0, body.length - 1)] = data.consumeByte();
        }
        return body;
    }

    private static byte[] batch(FuzzedDataProvider data) {
        ByteBuf batch = Unpooled.buffer();
        for (int count = data.consumeInt(0, 3); count > 0; count--) {
            int bodyBytes = data.consumeInt(0, EngineRig.PART_BYTES + 10);
            byte[] properties = properties(data).getBytes(UTF_8);
            batch.writeInt(22 + bodyBytes + properties.length).writeZero(12);
            batch.writeInt(bodyBytes).writeZero(bodyBytes);
            batch.writeShort(properties.length).writeBytes(properties);
        }
        return ByteBufUtil.getBytes(batch);
    }

    /** One body that serves as a heartbeat, a request for locks, a filter to check, and a group's settings. */
    private static byte[] document(String topic, String expression) {
        String subscription =
                "{\"topic\":\"%s\",\"subString\":\"%s\",\"expressionType\":\"TAG\"}".formatted(topic, expression);
        return """
                {"clientID":"c","clientId":"c","consumerGroup":"g","groupName":"g","retryMaxTimes":1,\
                "mqSet":[{"topic":"%s","brokerName":"broker-a","queueId":0}],"subscriptionData":%s,\
                "producerDataSet":[{"groupName":"p"}],"consumerDataSet":[{"groupName":"g","messageModel":"CLUSTERING",\
                "subscriptionDataSet":[%s]}]}""".formatted(topic, subscription, subscription).getBytes(UTF_8);
    }

    /** One body that serves to ask for queues, to set a mode, and to acknowledge a batch. */
    private static byte[] popDocument(String topic, int number) {
        return """
                {"clientId":"c","consumerGroup":"g","topic":"%1$s","strategyName":"AVG","mode":"POP",\
                "popShareQueueNum":%2$d,"acks":[{"c":"g","t":"%1$s","r":"0","q":%2$d,"so":0,"pt":1,"b":"Bw=="}]}""".formatted(topic, number).getBytes(UTF_8);
    }

    /** Random bytes seldom get past a frame's two lengths, so they are mostly given those. */
    private static byte[] lastBytes(FuzzedDataProvider data) {
        int format = data.consumeInt(0, 2);
        int bodyBytes = data.consumeInt(0, 32);
        byte[] rest = data.consumeRemainingAsBytes();
        ByteBuf bytes = Unpooled.buffer();
        if (format < 2) {
            bytes.writeInt(Integer.BYTES + rest.length).writeByte(format);
            bytes.writeMedium(Math.max(0, rest.length - bodyBytes));
        }
        return ByteBufUtil.getBytes(bytes.writeBytes(rest));
    }

    private static void anotherClientIsServed() throws IOException {
        Map<String, String> fields = usualFields();
        String name = "n".repeat(100);
        fields.putAll(Map.of("b", name, "topic", name, "consumerGroup", name));
        try (RocketMqClient client = new RocketMqClient(server)) {
            client.request(SEND, fields, new byte[10], false, false).request(PULL, fields, new byte[0], true, false);
            assertTrue(client.roundTrip());
            assertTrue(client.roundTrip());
            assertEquals(1, client.messageCount);
        }
    }
}
