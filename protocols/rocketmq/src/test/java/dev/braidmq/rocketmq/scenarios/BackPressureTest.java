package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.number;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.junit.jupiter.api.Test;

/** Senders that outrun the disk, readers that do not read, and a disk that cannot take more. */
class BackPressureTest extends WithRocketMq {
    @Test
    void floodIsSlowedAndNoneOfItIsRejected() throws Exception {
        var socket = connect();
        var body = noise(32 * 1024);
        var sends = Stream.generate(() -> Requests.send("t", body)).limit(1500).toList();

        for (var send : sends) {
            socket.post(send);
        }

        for (int i = 0; i < sends.size(); i++) {
            var answer = socket.answer(sends.get(i));
            assertThat(answer.getCode()).as(answer.getRemark()).isZero();
            assertThat(number(answer, "queueOffset")).isEqualTo(i);
        }
    }

    @Test
    void largeFramesTakeTurnsAndThoseLeftHalfSentGiveUpTheirs() throws Exception {
        var body = noise(6 * MIB);
        for (int i = 0; i < 10; i++) {
            try (var quitter = connect()) {
                quitter.write(Arrays.copyOf(quitter.encode(Requests.send("t", body)), 1000));
            }
        }
        var sends = new ArrayList<FutureTask<RemotingCommand>>();

        for (int i = 0; i < 8; i++) {
            var sender = connect();
            sends.add(new FutureTask<>(() -> sender.ok(Requests.send("t", body))));
            new Thread(sends.get(i)).start();
        }

        var offsets = new ArrayList<String>();
        for (var send : sends) {
            offsets.add(send.get().getExtFields().get("queueOffset"));
        }
        assertThat(offsets).containsExactlyInAnyOrderElementsOf(numbers(0, 8));
    }

    @Test
    void pullsThatWaitAreBounded() throws Exception {
        var socket = connect();
        socket.ok(Requests.createTopic("t", 1));

        for (int i = 0; i < 5000; i++) {
            socket.post(Requests.longPull(0, "*"));
        }

        assertThat(socket.sync())
                .isNotEmpty()
                .allMatch(answer -> answer.getRemark().contains("too many"));
        connect().send("others are served");
    }

    @Test
    void pullsWhoseAnswersAreNotReadHoldUpNobodyAndAreAllAnsweredLater() throws Exception {
        var stalled = connect();
        var other = connect();
        other.ok(Requests.createTopic("t", 1));
        var body = noise(MIB / 2);
        var pulls = Stream.generate(() -> Requests.longPull(0, "*")).limit(100).toList();
        for (var pull : pulls) {
            stalled.post(pull);
        }
        stalled.sync();

        other.ok(Requests.send("t", body));
        for (var next : numbers(0, 50)) {
            other.ok(Requests.send("other", bytes(next)));
        }

        for (var pull : pulls) {
            assertThat(messages(stalled.answer(pull)))
                    .singleElement()
                    .matches(got -> Arrays.equals(got.getBody(), body));
        }
    }

    @Test
    void lowDiskRefusesSendsAndServesConsumersOnTheSameConnection() throws Exception {
        connect().send("stored");
        broker.set("disk-free-min", 1L << 60);
        restart();
        var socket = connect();

        var refused = socket.ask(Requests.send("t", bytes("refused")));

        assertThat(refused.getCode()).isEqualTo(ResponseCode.SERVICE_NOT_AVAILABLE);
        assertThat(refused.getRemark()).contains("disk");
        assertThat(texts(socket.read("t"))).containsExactly("stored");
        socket.ok(Requests.commit(1));
        assertThat(broker.http().status("/health")).isEqualTo(503);
        broker.set("disk-free-min", 0);
        restart();
        assertThat(lags()).containsExactly(0L);
    }

    @Test
    void aModestFramePassesLargeOnesThatAreLeftHalfSent() throws Exception {
        var send = Requests.send("t", noise(15 * MIB));
        var sender = connect();
        var start = Arrays.copyOf(sender.encode(send), 1000);
        for (int i = 0; i < 4; i++) {
            var hoarder = connect();
            hoarder.sync();
            hoarder.write(start);
            sender.sync();
        }

        assertThat(number(sender.ok(Requests.send("t", noise(MIB / 2))), "queueOffset"))
                .isZero();
    }

    @Test
    void hoardersOfWaitingPullsLeaveANewcomerRoomForHundreds() throws Exception {
        var newcomer = connect();
        newcomer.ok(Requests.createTopic("t", 1));
        var longFilter = "x".repeat(30_000);
        for (int hoarders = 0; hoarders < 10; hoarders++) {
            var hoarder = connect();
            for (int i = 0; i < 150; i++) {
                hoarder.post(Requests.longPull(0, longFilter));
            }
            assertThat(hoarder.sync())
                    .isNotEmpty()
                    .allMatch(answer -> answer.getRemark().contains("too many"));
        }

        for (int i = 0; i < 200; i++) {
            newcomer.post(Requests.longPull(0, "*"));
        }

        assertThat(newcomer.sync()).isEmpty();
    }
}
