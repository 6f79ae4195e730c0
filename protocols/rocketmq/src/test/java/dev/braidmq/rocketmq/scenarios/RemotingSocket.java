package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import javax.net.SocketFactory;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.RPCHook;
import org.apache.rocketmq.remoting.exception.RemotingCommandException;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.SerializeType;

/** One connection that speaks through the stock client's codec, without that client's threads, timers and retries. */
public final class RemotingSocket implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;
    private final List<RemotingCommand> unclaimed = new ArrayList<>();
    private SerializeType format = SerializeType.JSON;
    private RPCHook signer;

    public RemotingSocket(SocketFactory factory, InetSocketAddress address) throws IOException {
        socket = factory.createSocket(address.getAddress(), address.getPort());
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(PATIENCE_MILLIS);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    public RemotingSocket using(SerializeType format) {
        this.format = format;
        return this;
    }

    public RemotingSocket signing(RPCHook signer) {
        this.signer = signer;
        return this;
    }

    public byte[] encode(RemotingCommand request) {
        request.setSerializeTypeCurrentRPC(format);
        if (signer != null) {
            signer.doBeforeRequest("", request);
        }
        return request.encode().array();
    }

    public RemotingSocket write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        return this;
    }

    /** Sends a request, and gives it back for {@link #answer}. */
    public RemotingCommand post(RemotingCommand request) throws IOException {
        write(encode(request));
        return request;
    }

    public void tell(RemotingCommand request) throws IOException {
        request.markOnewayRPC();
        post(request);
    }

    public RemotingCommand answer(RemotingCommand request) throws IOException {
        return next(answers(request));
    }

    public RemotingCommand ask(RemotingCommand request) throws IOException {
        return answer(post(request));
    }

    public RemotingCommand ok(RemotingCommand request) throws IOException {
        var answer = ask(request);
        assertThat(answer.getCode()).as(answer.getRemark()).isEqualTo(ResponseCode.SUCCESS);
        return answer;
    }

    /** Waits for a request from the broker. */
    public RemotingCommand notice(int code) throws IOException {
        return next(command -> !command.isResponseType() && command.getCode() == code);
    }

    /** Waits until the broker has handled what was sent, and tells whether it has answered this request by then. */
    public boolean isAnswered(RemotingCommand request) throws IOException {
        sync();
        return unclaimed.stream().anyMatch(answers(request));
    }

    /** Waits until the broker has handled what was sent, and gives all that it sent and that nobody has taken. */
    public List<RemotingCommand> sync() throws IOException {
        ask(Requests.of(RequestCode.GET_BROKER_CLUSTER_INFO));
        return List.copyOf(unclaimed);
    }

    /** Sends to queue 0 of the topic "t", with the properties given as names and values in turn. */
    public RemotingCommand send(String body, Object... properties) throws IOException {
        return ok(Requests.send("t", bytes(body), properties));
    }

    /** All that queue 0 of a topic holds now, up to 32 messages. */
    public List<MessageExt> read(String topic) throws IOException {
        return messages(ask(Requests.pull(topic, 0, "*")));
    }

    public static List<MessageExt> messages(RemotingCommand answer) {
        return answer.getBody() == null ? List.of() : MessageDecoder.decodes(ByteBuffer.wrap(answer.getBody()));
    }

    public static long number(RemotingCommand command, String field) {
        assertThat(command.getExtFields()).as("%s", command).containsKey(field);
        return Long.parseLong(command.getExtFields().get(field));
    }

    /** Finishes sending, and goes on reading. */
    public void hangUp() throws IOException {
        socket.shutdownOutput();
    }

    public void awaitClose() throws IOException {
        try {
            in.readAllBytes();
        } catch (SocketException reset) {
            // The broker closed with input unread.
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private static Predicate<RemotingCommand> answers(RemotingCommand request) {
        return command -> command.isResponseType() && command.getOpaque() == request.getOpaque();
    }

    private RemotingCommand next(Predicate<RemotingCommand> wanted) throws IOException {
        for (int i = 0; ; i++) {
            if (i == unclaimed.size()) {
                try {
                    unclaimed.add(RemotingCommand.decode(in.readNBytes(in.readInt())));
                } catch (RemotingCommandException e) {
                    throw new AssertionError("the stock client cannot read a frame", e);
                }
            }
            if (wanted.test(unclaimed.get(i))) {
                return unclaimed.remove(i);
            }
        }
    }
}
