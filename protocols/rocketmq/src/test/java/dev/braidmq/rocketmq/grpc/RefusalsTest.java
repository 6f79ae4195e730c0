package dev.braidmq.rocketmq.grpc;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.rocketmq.grpc.GrpcSocket.receiving;
import static dev.braidmq.rocketmq.grpc.GrpcSocket.seconds;
import static dev.braidmq.rocketmq.grpc.GrpcSocket.sending;
import static org.assertj.core.api.Assertions.assertThat;

import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.FilterExpression;
import apache.rocketmq.v2.FilterType;
import apache.rocketmq.v2.HeartbeatResponse;
import apache.rocketmq.v2.QueryRouteRequest;
import apache.rocketmq.v2.SendMessageRequest;
import java.io.ByteArrayOutputStream;
import java.net.Socket;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Bad input, credentials and limits on the gRPC port. */
class RefusalsTest extends WithGrpc {
    private final SendMessageRequest send = sending(GrpcSocket.message(bytes("x")));

    @Test
    void aBadRequestIsToldWhyAndItsConnectionGoesOn() throws Exception {
        broker.set("max-message-size", "1MiB");
        var socket = socket();
        socket.send(GrpcSocket.message(bytes("first")));
        var repeats = new ByteArrayOutputStream();
        for (int i = 0; i < 2000; i++) {
            receiving().build().writeTo(repeats);
        }
        var manyKeys = GrpcSocket.message(bytes("x"));
        manyKeys.getSystemPropertiesBuilder().addAllKeys(Collections.nCopies(70_000, ""));
        var badFilter = FilterExpression.newBuilder().setType(FilterType.SQL).setExpression("price >");

        assertThat(List.of(
                        codeOf(socket.open("SendMessage").send(bytes("not protobuf"))),
                        codeOf(socket.open("ReceiveMessage").send(repeats.toByteArray())),
                        codeOf(socket.begin(sending(manyKeys))),
                        codeOf(socket.begin(sending(GrpcSocket.message(new byte[MIB + 1])))),
                        codeOf(socket.begin(sending(GrpcSocket.message(new byte[3 * MIB])))),
                        codeOf(socket.begin(
                                sending(GrpcSocket.message(bytes("x")).putUserProperties("TRAN_MSG", "true")))),
                        codeOf(socket.begin(
                                sending(GrpcSocket.message(bytes("x")).putUserProperties("a", "\2DELAY\1" + 9)))),
                        codeOf(socket.begin(
                                receiving().setFilterExpression(badFilter).build())),
                        codeOf(socket.begin(receiving()
                                .setInvisibleDuration(seconds(Long.MAX_VALUE))
                                .build()))))
                .containsExactly(
                        Code.BAD_REQUEST,
                        Code.BAD_REQUEST,
                        Code.PAYLOAD_TOO_LARGE,
                        Code.MESSAGE_BODY_TOO_LARGE,
                        Code.MESSAGE_BODY_TOO_LARGE,
                        Code.ILLEGAL_MESSAGE_PROPERTY_KEY,
                        Code.ILLEGAL_MESSAGE_PROPERTY_KEY,
                        Code.ILLEGAL_FILTER_EXPRESSION,
                        Code.ILLEGAL_INVISIBLE_TIME);
        assertThat(socket.open("PullMessage").end().getCode()).isEqualTo(io.grpc.Status.Code.UNIMPLEMENTED);
        assertThat(bodies(socket.receive(1))).containsExactly("first");
    }

    /** A refusal is written once, for every kind of call. */
    @Test
    void everyResponseHasItsStatusInTheSameField() {
        assertThat(SendMessageRequest.getDescriptor()
                        .getFile()
                        .getServices()
                        .get(0)
                        .getMethods())
                .allMatch(method ->
                        method.getOutputType().findFieldByName("status").getNumber() == 1);
    }

    @Test
    void eachCallIsSignedAndHasItsUsersRights() throws Exception {
        var http = broker.http();
        http.importUser("app", "p", "");
        http.put("/api/users/app", Map.of("tags", "", "secret_key", "secret"));
        http.permit("app", "/", "^t$", "^t$", "^$");
        http.importUser("guest", "no longer the default", "administrator");

        assertThat(socket().ask(send).getCode()).isEqualTo(Code.UNAUTHORIZED);
        assertThat(socket().signAs("app", "wrong").ask(send).getCode()).isEqualTo(Code.UNAUTHORIZED);
        var socket = socket().signAs("app", "secret");
        assertThat(socket.ask(send).getCode()).isEqualTo(Code.OK);
        assertThat(socket.ask(receiving().build()).getCode()).isEqualTo(Code.FORBIDDEN);
        assertThat(socket.ask(QueryRouteRequest.newBuilder()
                                .setTopic(GrpcSocket.named("other"))
                                .build())
                        .getCode())
                .isEqualTo(Code.TOPIC_NOT_FOUND);
        assertThat(socket.signAs("app", "wrong").ask(send).getCode()).isEqualTo(Code.UNAUTHORIZED);
    }

    @Test
    void aFullDiskRefusesSendsAndServesConsumers() throws Exception {
        broker.set("max-connections", 1);
        var socket = socket();
        socket.send(GrpcSocket.message(bytes("kept")));
        assertThat(socket().ask(send).getMessage()).contains("--max-connections");

        broker.leaveFree(200L * MIB);

        assertThat(socket.ask(send).getMessage()).contains("low on disk space");
        assertThat(socket.acknowledge(socket.receive(1).get(0))).isEqualTo(Code.OK);
    }

    @Test
    void anythingButGrpcIsHungUpOn() throws Exception {
        var preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
        for (var input :
                List.of("GET / HTTP/1.1\r\n\r\n", preface + "no frame at all", preface + "\0\0\0\0\0\0\0\0\0")) {
            try (var socket = new Socket(port().getAddress(), port().getPort())) {
                socket.setSoTimeout(PATIENCE_MILLIS);
                socket.getOutputStream().write(bytes(input));
                assertThat(socket.getInputStream().readAllBytes()).hasSizeLessThan(1000);
            }
        }
        assertThat(socket().ask(send).getCode()).isEqualTo(Code.OK);
    }

    private static Code codeOf(GrpcSocket.Exchange exchange) throws Exception {
        return exchange.next(HeartbeatResponse.parser()).getStatus().getCode();
    }
}
