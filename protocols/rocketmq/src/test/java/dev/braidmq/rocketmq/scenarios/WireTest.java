package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.RawTables.join;
import static dev.braidmq.rocketmq.scenarios.Requests.with;
import static dev.braidmq.rocketmq.scenarios.Requests.withBody;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.braidmq.broker.fixture.Logs;
import dev.braidmq.broker.protocol.UnservedRequests;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.SerializeType;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both formats of header, and input that is not what a client would send. */
class WireTest extends WithRocketMq {
    @ParameterizedTest
    @EnumSource
    void eitherHeaderCarriesASendAndAPull(SerializeType format) throws Exception {
        var socket = connect().using(format);

        socket.send("héllo", "city", "杭州 \"\\\n😀");

        assertThat(socket.read("t"))
                .map(message -> text(message) + " " + message.getProperty("city"))
                .containsExactly("héllo 杭州 \"\\\n😀");
    }

    @Test
    void framesAreReadHoweverTheyAreCut() throws Exception {
        var socket = connect();
        var json = Requests.send("t", bytes("json"));
        var binary = Requests.send("t", bytes("binary"));

        for (byte next :
                join(socket.encode(json), socket.using(SerializeType.ROCKETMQ).encode(binary))) {
            socket.write(new byte[] {next});
        }

        assertThat(List.of(socket.answer(json).getCode(), socket.answer(binary).getCode()))
                .containsOnly(0);
        assertThat(texts(socket.read("t"))).containsExactly("json", "binary");
    }

    @Test
    void sendWithLongFieldNamesIsUnderstood() throws Exception {
        var socket = connect();
        var request = Requests.of(RequestCode.SEND_MESSAGE, "producerGroup", "p", "topic", "t", "queueId", 0);
        with(
                request,
                "defaultTopic",
                "TBW102",
                "defaultTopicQueueNums",
                1,
                "sysFlag",
                0,
                "bornTimestamp",
                5,
                "flag",
                9);

        socket.ok(withBody(request, bytes("a")));

        assertThat(socket.read("t"))
                .map(message -> text(message) + " " + message.getBornTimestamp() + " " + message.getFlag())
                .containsExactly("a 5 9");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 9999, RequestCode.POP_ROLLBACK})
    void unknownRequestGetsCodeThreeAndARemark(int code) throws Exception {
        var socket = connect();

        var answer = socket.ask(Requests.of(code));

        assertThat(answer.getCode()).isEqualTo(ResponseCode.REQUEST_CODE_NOT_SUPPORTED);
        assertThat(answer.getRemark()).contains(Integer.toString(code));
        socket.send("still served");
    }

    @Test
    void unservedRequestIsLoggedOnceForEachClient() throws Exception {
        var lines = Logs.of(UnservedRequests.class.getName(), () -> {
            for (String client : List.of("billing@1", "billing@1", "audit@2")) {
                var socket = connect();
                socket.ok(Requests.joinAsProducer(client));
                socket.tell(Requests.of(9999));
                socket.ask(Requests.of(9999));
            }
        });

        assertThat(lines)
                .satisfiesExactly(
                        line -> assertThat(line).contains("'billing@1' at 127.0.0.1", "9999"),
                        line -> assertThat(line).contains("'audit@2' at 127.0.0.1", "9999"));
    }

    @Test
    void oneWayRequestAndStrayResponseAreNeverAnswered() throws Exception {
        var socket = connect();

        socket.tell(Requests.of(9999));
        socket.tell(Requests.of(RequestCode.PULL_MESSAGE));
        socket.tell(Requests.send("t", bytes("a")));
        socket.post(RemotingCommand.createResponseCommand(0, "unasked"));

        assertThat(socket.sync()).isEmpty();
    }

    static Stream<Named<byte[]>> brokenFrames() {
        return Stream.of(
                named("a negative length", ints(-1, 0)),
                named("a length beyond the limit", ints(Integer.MAX_VALUE, 10)),
                named("no room for the header's length", ints(2, 0)),
                named("a header longer than its frame", ints(8, 100, 0)),
                named("an unknown format", ints(8, 7 << 24 | 4, 0)),
                named("a header that is not JSON", json("{\"code\":")),
                named("a header that is no object", json("[]")),
                named("a header nested without end", json("{\"x\":" + "[".repeat(5000))),
                named("a short binary header", ints(8, 1 << 24 | 4, 0)),
                named("a binary remark beyond its header", binary(ints(Integer.MAX_VALUE, 0))),
                named("a negative length of binary fields", binary(ints(0, -5))),
                named("another protocol", bytes("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")));
    }

    @ParameterizedTest
    @MethodSource("brokenFrames")
    void brokenFrameClosesOnlyItsConnectionAndLosesNothingBeforeIt(byte[] frame) throws Exception {
        var bystander = connect();
        var socket = connect();
        socket.send("before");

        socket.write(frame).awaitClose();

        assertThat(texts(bystander.read("t"))).containsExactly("before");
    }

    @Test
    void requestWithABadFieldOrBodyGetsARemarkAndStoresNothing() throws Exception {
        broker.set("max-message-size", 1000);
        var socket = connect();
        socket.ok(Requests.createTopic("t", 1));
        var body = bytes("a");
        var batch = MessageDecoder.encodeMessages(List.of(message("a"), message("b")));
        var cutBatch = with(Requests.send("t", Arrays.copyOf(batch, batch.length - 1)), "m", true);
        cutBatch.setCode(RequestCode.SEND_BATCH_MESSAGE);

        for (var request : List.of(
                Requests.of(RequestCode.SEND_MESSAGE_V2),
                Requests.send("", body),
                Requests.send("t".repeat(300), body),
                Requests.send("t", new byte[1001]),
                Requests.send("t", body, "big", "p".repeat(40_000)),
                Requests.send("t", body, "DELAY", "soon"),
                Requests.send("t", body, "TIMER_DELAY_SEC", Long.MAX_VALUE),
                with(Requests.send("t", body), "e", "first"),
                with(Requests.send("t", body), "e", 1_000_000),
                cutBatch,
                Requests.createTopic("t", -1),
                Requests.createTopic("t", Integer.MAX_VALUE),
                with(Requests.pull("t", 0, "*"), "queueId", 1),
                with(Requests.pull("t", 0, "(".repeat(10_000)), "expressionType", "SQL92"),
                with(Requests.commit(0), "queueId", -1),
                withBody(Requests.of(RequestCode.HEART_BEAT), bytes("{\"clientID\":")),
                withBody(Requests.of(RequestCode.LOCK_BATCH_MQ), bytes("[".repeat(10_000))))) {
            var answer = socket.ask(request);
            assertThat(answer.getCode()).as("%s", request).isNotZero();
            assertThat(answer.getRemark()).as("%s", request).isNotBlank().hasSizeLessThan(2000);
        }

        broker.advance(ofHours(3));
        assertThat(socket.read("t")).isEmpty();
    }

    private static byte[] ints(int... values) {
        var buffer = ByteBuffer.allocate(Integer.BYTES * values.length);
        buffer.asIntBuffer().put(values);
        return buffer.array();
    }

    private static byte[] json(String header) {
        return join(ints(Integer.BYTES + header.length(), header.length()), bytes(header));
    }

    /** A binary header of which only the part from the remark on is given. */
    private static byte[] binary(byte[] rest) {
        var header = join(new byte[13], rest);
        return join(ints(Integer.BYTES + header.length, 1 << 24 | header.length), header);
    }
}
