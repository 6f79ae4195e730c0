package dev.braidmq.redis.connection;

import dev.braidmq.engine.audit.ConnectionLog;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Text;
import dev.braidmq.net.Connection;
import dev.braidmq.redis.wire.ProtocolException;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import dev.braidmq.redis.wire.RequestDecoder;
import dev.braidmq.redis.wire.RespReply;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's stream: it takes requests in turn, keeps the one that must wait, and sends the replies. */
public final class RedisConnection extends Connection implements Session.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(RedisConnection.class);

    public final ConnectionLog log;
    final Client client;
    final Dispatcher dispatcher;

    private final RedisServer server;
    private final Channel channel;
    private final int localPort;
    private final boolean overLimit;
    final ClientMemory memory;
    private final ClientMemory.Reservation input;
    private final RequestDecoder decoder;
    private final Replies replies;

    /** A request that has been read and has yet to run. */
    private byte @Nullable [][] waiting;

    private @Nullable Future<?> loginDeadline;
    private @Nullable CompletableFuture<?> answer;
    private long bytesBeforeLogin;
    private boolean inputBehindBlock;
    private boolean quitting;
    private boolean closed;

    public RedisConnection(RedisServer server, Channel channel, boolean overLimit) {
        super(channel, server.gate);
        this.server = server;
        this.channel = channel;
        this.localPort = ((InetSocketAddress) channel.localAddress()).getPort();
        this.overLimit = overLimit;
        this.memory = new ClientMemory(server.clientMemory, server.options.maxExchangeBytes());
        this.input = memory.open();
        this.decoder =
                new RequestDecoder(server.options.maxArgumentBytes(), server.options.maxExchangeBytes(), input::resize);
        this.replies = new Replies(server, this);
        this.log = server.engine.audit().connection(new Origin("redis", peer()));
        this.client = new Client(server, this);
        this.dispatcher = new Dispatcher(client);
    }

    @Override
    protected void opened() {
        if (overLimit) {
            server.rejectedConnectionCount++;
            closeWith("ERR max number of clients reached (--max-connections)");
        } else {
            awaitLogin();
        }
    }

    @Override
    protected boolean decode(ByteBuf in) {
        if (closed) {
            return false;
        }
        if (client.blocked != null) {
            inputBehindBlock = true;
            if (!client.blocked.mayHold(in.readableBytes())) {
                closeWith("ERR the client has sent more than the broker can hold while it is blocked");
            }
            return false;
        }
        if (replies.isSpilling()) {
            pause(Pause.HOLDING);
            return false;
        }
        if (server.engine.admit(Admission.Work.OTHER).waits()) {
            waitForDisk();
            return false;
        }
        byte[][] request = waiting != null ? waiting : read(in);
        waiting = null;
        if (request == null) {
            return false;
        }
        if (request.length > 0 && !dispatcher.dispatch(request)) {
            waiting = request;
            return false;
        }
        input.release();
        if (quitting) {
            closeAfterOutput();
        }
        return true;
    }

    @Override
    protected String describeRequest() {
        return "Redis's " + client.lastCommand.toUpperCase(Locale.ROOT)
                + (client.isLoggedIn() ? " by " + client.session().describeUser() : "")
                + (client.name.isEmpty() ? "" : " named '" + Text.printable(client.name) + "'");
    }

    @Override
    protected void requestTook(long nanos) {
        dispatcher.observer.took(nanos);
    }

    @Override
    protected boolean hasDecodedInput() {
        return waiting != null;
    }

    @Override
    protected void roomMade() {
        if (client.blocked != null) {
            client.blocked.retry();
        }
    }

    @Override
    protected void failed(Exception cause) {
        LOG.error("Closing the connection from {}", peer(), cause);
        closeWith("ERR the broker could not handle this; its log says why");
    }

    @Override
    protected void ended() {
        log.closed(ending().reason(), ending().isError());

        closed = true;
        cancel(loginDeadline);
        replies.close();
        if (answer != null) {
            answer.cancel(false);
        }
        waiting = null;
        input.release();
        client.transaction.end();
        client.logOut();
    }

    /** Redis sends nothing unasked to a client that it sends away. */
    @Override
    public void terminated(String reason) {
        ending().because(reason);
        closeAfterOutput();
    }

    /** Lets the client in if it needs no credentials, and otherwise starts the time that it has to give them. */
    public void awaitLogin() {
        client.logInAnonymously();
        cancel(loginDeadline);
        bytesBeforeLogin = 0;
        loginDeadline = client.isLoggedIn()
                ? null
                : after(server.options.handshakeTimeout(), () -> {
                    if (!client.isLoggedIn()) {
                        if (!hasSpoken()) {
                            ending().because("it sent nothing");
                        }
                        closeWith("NOAUTH AUTH did not come within --handshake-timeout");
                    }
                });
    }

    /** Sends a reply, unless the client wants none, once all that has been done so far is committed. */
    void send(RespReply reply) {
        if (reply.isError() && client.isLoggedIn()) {
            client.vhostClients().stats.countError(reply.errorStart());
        }
        if (client.replyMode.isSilent()) {
            reply.clear();
        } else {
            sendAlways(reply);
        }
    }

    private void sendAlways(RespReply reply) {
        if (reply.size() > 0 && !closed) {
            replies.send(reply);
        }
    }

    /** Sends something that may come up while another client's reply is being built. */
    public void sendAside(Consumer<Reply> writer) {
        writer.accept(server.message.begin(client.version, Integer.MAX_VALUE));
        sendAlways(server.message);
    }

    /** Reads nothing more until another thread has given its answer, which is then turned into the reply. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public // It fails only by being cancelled, when the client has gone.
    <T> void await(CompletableFuture<T> future, Consumer<T> then) {
        if (future.isDone()) {
            then.accept(future.join());
            return;
        }
        pause(Pause.ANSWER);
        answer = future;
        future.thenAccept(result -> {
            answer = null;
            resume(Pause.ANSWER);
            dispatcher.answer(() -> then.accept(result));
        });
    }

    void awaitDisk() {
        waitForDisk();
    }

    void awaitLoad() {
        pause(Pause.ANSWER);
    }

    void loaded() {
        resume(Pause.ANSWER);
    }

    void spillEnded() {
        resume(Pause.HOLDING);
    }

    void awaitRoom() {
        pause(Pause.HOLDING);
        whenRoom(() -> !closed, () -> resume(Pause.HOLDING));
    }

    /** Runs a task once there is more room for the reply that has had to wait, unless it is no longer wanted by then. */
    void whenRoom(BooleanSupplier wanted, Runnable task) {
        onProgress(() -> {
            if (wanted.getAsBoolean() && !dispatcher.hasMoreRoom()) {
                whenRoom(wanted, task);
            } else if (wanted.getAsBoolean()) {
                task.run();
            }
        });
    }

    /** Goes on with what came behind a command that blocked. */
    void unblocked() {
        if (inputBehindBlock && !closed) {
            inputBehindBlock = false;
            pause(Pause.HOLDING);
            resume(Pause.HOLDING);
        }
    }

    /** Runs a task between commands, once all that has been done so far is committed. */
    public void afterCommit(Runnable task) {
        channel.eventLoop().execute(() -> {
            if (!closed) {
                server.gate.afterCommit(task);
            }
        });
    }

    public Future<?> schedule(Duration delay, Runnable task) {
        return after(delay, task);
    }

    /** Closes once the command at hand has been answered. */
    public void quit() {
        ending().because("the client closed it");
        quitting = true;
    }

    /** Closes, dropping whatever has not been sent. The client keeps its session until the command at hand is done. */
    public void drop(String reason) {
        if (!closed) {
            ending().forError(reason);
            closed = true;
            channel.eventLoop().execute(this::closeNow);
        }
    }

    /** Whether it must be handed nothing that it has been waiting for. */
    public boolean isGone() {
        return closed || hasHungUp() || isOutputLost();
    }

    public int localPort() {
        return localPort;
    }

    private void closeWith(String error) {
        if (!closed) {
            ending().forError(error);
            sendAside(reply -> reply.error(error));
            closeAfterOutput();
        }
    }

    /** Returns the next request, which is blank if it has been refused, or null if there is none. */
    private byte @Nullable [][] read(ByteBuf in) {
        try {
            byte[][] request = client.isLoggedIn() ? decoder.next(in) : readBeforeLogin(in);
            if (request != null) {
                client.replyMode.beginRequest();
            }
            return request;
        } catch (ProtocolException error) {
            closeWith(error.text());
            return null;
        } catch (RedisException tooLarge) {
            client.replyMode.beginRequest();
            dispatcher.refuse(null, tooLarge);
            return new byte[0][];
        }
    }

    private byte @Nullable [][] readBeforeLogin(ByteBuf in) {
        int available = in.readableBytes();
        byte[][] request;
        try {
            request = decoder.next(in);
        } finally {
            bytesBeforeLogin += available - in.readableBytes();
        }
        if (bytesBeforeLogin + (request == null ? in.readableBytes() : 0) > server.options.maxLoginBytes()) {
            closeWith("NOAUTH more than " + server.options.maxLoginBytes() + " bytes came before AUTH");
            return null;
        }
        return request;
    }
}
