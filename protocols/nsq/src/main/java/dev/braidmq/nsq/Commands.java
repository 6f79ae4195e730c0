package dev.braidmq.nsq;

import dev.braidmq.broker.protocol.Peers;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.net.Connection;
import io.netty.buffer.ByteBuf;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reads one connection's commands, after any decompression, and carries them out. */
final class Commands {
    /** For IDENTIFY and AUTH, whose bodies are held whole and are never near this in practice. */
    private static final int MAX_SETUP_BODY_BYTES = 64 << 10;

    private final NsqConnection connection;
    private final NsqProtocol protocol;
    private final Engine engine;
    private final Client client;
    private @Nullable Principal principal;
    private @Nullable Session session;
    private @Nullable Subscriber subscriber;
    private @Nullable CompletableFuture<Optional<Principal>> login;

    /** The command whose body comes next. */
    private @Nullable Command awaited;

    private Command last = Command.NOP;

    private @Nullable Publish publish;
    private String publishTopic = "";
    private long publishDelayMillis;

    Commands(NsqConnection connection, NsqProtocol protocol) {
        this.connection = connection;
        this.protocol = protocol;
        this.engine = protocol.engine;
        this.client = connection.client;
    }

    boolean mustLogIn() {
        return session == null && principal().isEmpty();
    }

    /** Whether the next step has to wait for the disk to catch up. A publish that is bound to fail need not. */
    boolean mustWait() {
        Admission.Work work = publish != null ? Admission.Work.PUBLISH : Admission.Work.OTHER;
        return (session != null ? session.admit(work) : engine.admit(work)).waits();
    }

    /** Takes one step, and returns false if it needs more input for the next. */
    boolean step(ByteBuf in) {
        try {
            if (publish != null && awaited != null) {
                return continuePublish(awaited, publish, in);
            }
            return awaited == null ? readLine(in) : readSetupBody(awaited, in);
        } catch (Refusal refusal) {
            boolean unauthorized = refusal.kind() == Refusal.Kind.ACCESS_REFUSED;
            throw new NsqException(unauthorized ? NsqException.UNAUTHORIZED : NsqException.INVALID, refusal.text());
        }
    }

    String describeLast() {
        return "NSQ's " + last + (session == null ? "" : " by " + session.describeUser());
    }

    void resumeDeliveries() {
        if (subscriber != null) {
            subscriber.resume();
        }
    }

    /** Gives back all that the client holds, at once. */
    void release() {
        if (login != null) {
            login.cancel(false);
        }
        if (publish != null) {
            publish.close();
        }
        if (session != null) {
            session.close();
        }
        protocol.producers.remove(client);
    }

    private boolean readLine(ByteBuf in) {
        int start = in.readerIndex();
        int end = in.indexOf(start, Math.min(in.writerIndex(), start + Line.MAX_BYTES), (byte) '\n');
        if (end < 0) {
            if (in.readableBytes() >= Line.MAX_BYTES) {
                throw NsqException.invalid("a command line may have at most " + Line.MAX_BYTES + " bytes");
            }
            return false;
        }
        in.readerIndex(end + 1);
        Line line = new Line(in, start, end);
        last = line.command();
        if (protocol.options.requiresTls() && !client.identity.tls() && line.command() != Command.IDENTIFY) {
            throw NsqException.invalid("cannot " + line.command() + " in current state (TLS required)");
        }
        switch (line.command()) {
            case FIN, REQ, TOUCH, RDY, CLS -> {
                if (subscriber == null) {
                    throw wrongState(line.command());
                }
                subscriber.handle(line);
            }
            case PUB, DPUB, MPUB -> beginPublish(line);
            case SUB -> subscribe(line);
            case IDENTIFY, AUTH -> awaitSetupBody(line);
            case NOP -> {}
        }
        return true;
    }

    private void beginPublish(Line line) {
        Command command = line.command();
        Topics.Name topic = Names.require(line.word(), "E_BAD_TOPIC", command.name(), "topic");
        publishDelayMillis = command == Command.DPUB ? line.number("timeout") : 0;
        if (publishDelayMillis > NsqOptions.MAX_DELAY_MILLIS) {
            throw NsqException.invalid(
                    "DPUB timeout " + publishDelayMillis + " out of range 0-" + NsqOptions.MAX_DELAY_MILLIS);
        }
        publish = new Publish(protocol, command, session(command).batches().begin(topic));
        publishTopic = topic.text();
        awaited = command;
    }

    private boolean continuePublish(Command command, Publish arriving, ByteBuf in) {
        Admission admission = engine.admit(Admission.Work.PUBLISH);
        if (admission.refuses()) {
            throw new NsqException("E_" + command + "_FAILED", command + " failed: " + admission.reason());
        }
        if (!arriving.take(in)) {
            return false;
        }
        publish = null;
        awaited = null;
        protocol.producers.add(client);
        client.countPublished(publishTopic, arriving.count());
        try (arriving) {
            arriving.commit(publishDelayMillis);
        }
        connection.frames.response("OK");
        return true;
    }

    private void subscribe(Line line) {
        if (subscriber != null) {
            throw wrongState(Command.SUB);
        }
        if (client.identity.heartbeatMillis() < 0) {
            throw NsqException.invalid("cannot SUB with heartbeats disabled");
        }
        String topic = line.word();
        String channel = line.word();
        Topics.Name topicName = Names.require(topic, "E_BAD_TOPIC", "SUB", "topic");
        Topics.Name channelName = Names.require(channel, "E_BAD_CHANNEL", "SUB", "channel");
        subscriber = new Subscriber(connection, session(Command.SUB), topicName, channelName);
        connection.frames.response("OK");
    }

    private void awaitSetupBody(Line line) {
        if (subscriber != null) {
            throw wrongState(line.command());
        }
        if (line.command() == Command.AUTH && line.hasWord()) {
            throw NsqException.invalid("AUTH invalid number of parameters");
        }
        awaited = line.command();
    }

    private boolean readSetupBody(Command command, ByteBuf in) {
        if (in.readableBytes() < Integer.BYTES) {
            return false;
        }
        int size = in.getInt(in.readerIndex());
        if (size < 1 || size > MAX_SETUP_BODY_BYTES) {
            throw new NsqException(
                    NsqException.BAD_BODY,
                    command + " invalid body size " + size + "; it must be from 1 to " + MAX_SETUP_BODY_BYTES);
        }
        if (in.readableBytes() < Integer.BYTES + size) {
            return false;
        }
        byte[] body = new byte[size];
        in.skipBytes(Integer.BYTES).readBytes(body);
        awaited = null;
        if (command == Command.IDENTIFY) {
            connection.identify(Identity.parse(body, protocol.options.tls() != null), mustLogIn());
        } else {
            logIn(Text.decode(body));
        }
        return true;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It fails only by being cancelled, when the client has gone.
    private void logIn(String secret) {
        if (session != null) {
            throw NsqException.invalid("AUTH must come once, before any other use of the connection");
        }
        connection.pause(Connection.Pause.ANSWER);
        login = engine.logins().logIn(secret, connection.isFromLoopback(), connection.log.origin());
        login.thenAccept(result -> {
            connection.resume(Connection.Pause.ANSWER);
            result.ifPresentOrElse(
                    this::loggedIn,
                    () -> connection.closeWith(
                            new NsqException("E_AUTH_FAILED", "AUTH failed; the secret is user:password")));
        });
    }

    private void loggedIn(Principal user) {
        principal = user;
        try {
            session(Command.AUTH);
        } catch (Refusal refusal) {
            connection.closeWith(new NsqException(NsqException.UNAUTHORIZED, refusal.text()));
            return;
        }
        connection.frames.responseAtOnce(Json.object()
                .put("identity", user.name())
                .put("identity_url", "")
                .put("permission_count", 1)
                .toString());
    }

    /** The broker may have been secured since the client connected. */
    private Optional<Principal> principal() {
        return Optional.ofNullable(principal).or(() -> engine.logins().anonymous(connection.isFromLoopback()));
    }

    private Session session(Command needing) {
        if (session == null) {
            Principal user =
                    principal().orElseThrow(() -> new NsqException("E_AUTH_FIRST", "AUTH required before " + needing));
            session = engine.openSession(user, connection);
            client.vhost = session.vhostName();
            session.identify(Peers.of("nsq", connection, client.properties()));
            connection.log.opened(session.rights().actor(), connection.hasTls());
        }
        return session;
    }

    private static NsqException wrongState(Command command) {
        return NsqException.invalid("cannot " + command + " in current state");
    }
}
