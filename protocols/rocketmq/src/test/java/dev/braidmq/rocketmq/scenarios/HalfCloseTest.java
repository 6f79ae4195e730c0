package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.junit.jupiter.api.Test;

class HalfCloseTest extends WithRocketMq {
    @Test
    void requestsThatWaitForTheDiskOrForAMessageAreAllAnswered() throws Exception {
        var stored = connect().send("stored");
        restart();
        var socket = connect();
        var view = socket.post(Requests.view(Requests.address(stored)));
        var pull = socket.post(Requests.pull("t", 0, "*"));
        var waiting = socket.post(Requests.longPull(1, "*"));
        var send = socket.post(Requests.send("u", bytes("new")));

        socket.hangUp();

        assertThat(texts(messages(socket.answer(view)))).containsExactly("stored");
        assertThat(texts(messages(socket.answer(pull)))).containsExactly("stored");
        assertThat(socket.answer(waiting).getCode()).isEqualTo(ResponseCode.PULL_NOT_FOUND);
        assertThat(socket.answer(send).getCode()).isEqualTo(ResponseCode.SUCCESS);
        socket.awaitClose();
    }
}
