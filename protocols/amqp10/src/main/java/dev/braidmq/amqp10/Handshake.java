package dev.braidmq.amqp10;

import dev.braidmq.amqp10.frames.Composite;
import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.Frame;
import dev.braidmq.amqp10.frames.FrameWriter;
import dev.braidmq.amqp10.frames.Frames;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.amqp10.link.LinkServices;
import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.amqp10.types.TypedValues;
import dev.braidmq.broker.protocol.Peers;
import dev.braidmq.broker.protocol.SaslLogin;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.session.SocketStatus;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.net.Connection;
import dev.braidmq.net.Outbox.Timing;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslChallenge;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.security.SaslMechanisms;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.apache.qpid.protonj2.types.transport.Open;
import org.jspecify.annotations.Nullable;

/** Takes a connection from its first header to the broker's open: logging in, agreeing on limits and choosing a vhost. */
final class Handshake {
    private static final String VHOST_PREFIX = "vhost:";
    private static final int MIN_IDLE_MILLIS = 1000;
    private static final int PROPERTIES_FIELD = 9;

    private enum Awaited {
        SASL_HEADER,
        SASL_INIT,
        SASL_RESPONSE,
        AMQP_HEADER,
        OPEN,
        NOTHING
    }

    private final Amqp10Connection connection;
    private final LinkServices services;
    private final FrameWriter out;
    private final Duration idleTimeout;
    private final boolean overLimit;
    private Awaited awaited = Awaited.SASL_HEADER;
    private @Nullable CompletableFuture<Optional<Principal>> login;
    private @Nullable Principal principal;
    private String mechanism = "";
    private int maxChannel;

    Handshake(Amqp10Connection connection, LinkServices services, Duration idleTimeout, boolean overLimit) {
        this.connection = connection;
        this.services = services;
        this.out = connection.out;
        this.idleTimeout = idleTimeout;
        this.overLimit = overLimit;
        this.maxChannel = services.options.maxChannels() - 1;
    }

    boolean awaitsHeader() {
        return awaited == Awaited.SASL_HEADER || awaited == Awaited.AMQP_HEADER;
    }

    boolean hasLoggedIn() {
        return principal != null;
    }

    int maxChannel() {
        return maxChannel;
    }

    /** Answers a header with the one that is due. Like RabbitMQ, the broker serves no client that leaves SASL out. */
    void header(long header) {
        long due = hasLoggedIn() ? Frames.AMQP_HEADER : Frames.SASL_HEADER;
        out.header(due);
        if (header != due) {
            throw ProtocolError.ofConnection(
                    Condition.FRAMING_ERROR,
                    hasLoggedIn()
                            ? "the header of AMQP 1.0 must follow SASL"
                            : "AMQP 1.0 clients must use SASL, if only ANONYMOUS");
        }
        awaited = hasLoggedIn() ? Awaited.OPEN : Awaited.SASL_INIT;
        if (!hasLoggedIn()) {
            Symbol[] offered = Stream.of("EXTERNAL", "PLAIN", "ANONYMOUS")
                    .skip(connection.sasl.offersExternal() ? 0 : 1)
                    .map(Symbol::valueOf)
                    .toArray(Symbol[]::new);
            out.send(0, new SaslMechanisms().setSaslServerMechanisms(offered), Timing.AT_ONCE);
        }
    }

    void handle(Frame frame) {
        Composite due = switch (awaited) {
            case SASL_INIT -> Composite.SASL_INIT;
            case SASL_RESPONSE -> Composite.SASL_RESPONSE;
            default -> Composite.OPEN;
        };
        if (frame.type() != due) {
            throw ProtocolError.ofConnection(
                    Condition.ILLEGAL_STATE,
                    "expected " + due.label() + ", got " + frame.type().label());
        } else if (due == Composite.OPEN) {
            open(services.codec.decode(frame, Open.class), frame);
        } else if (due == Composite.SASL_RESPONSE) {
            logIn(frame.field(0));
        } else {
            mechanism =
                    services.codec.decode(frame, SaslInit.class).getMechanism().toString();
            if (mechanism.equals("PLAIN") && frame.field(1).isNull()) {
                awaited = Awaited.SASL_RESPONSE;
                out.send(0, new SaslChallenge().setChallenge(new Binary(new byte[0])), Timing.AT_ONCE);
            } else {
                logIn(frame.field(1));
            }
        }
    }

    /** Ends it for an error, in the words that the client expects by now. Returns whether a close may follow. */
    boolean fail() {
        Awaited was = awaited;
        awaited = Awaited.NOTHING;
        if (was == Awaited.OPEN) {
            out.send(0, ownOpen(), Timing.AT_ONCE);
        } else if (was == Awaited.SASL_INIT || was == Awaited.SASL_RESPONSE) {
            out.send(0, new SaslOutcome().setCode(SaslCode.AUTH), Timing.AT_ONCE);
        }
        return was == Awaited.OPEN || was == Awaited.NOTHING;
    }

    /** Spares the work of a login that nobody waits for any more. */
    void abandon() {
        if (login != null) {
            login.cancel(false);
        }
    }

    private void logIn(Encoded response) {
        SaslLogin sasl = connection.sasl;
        CompletableFuture<Optional<Principal>> started;
        if (mechanism.equals("PLAIN")) {
            started = sasl.plain(response.kind() == Kind.BINARY ? response.text() : "");
        } else if (mechanism.equals("ANONYMOUS")) {
            started = sasl.anonymous();
        } else if (mechanism.equals("EXTERNAL") && sasl.offersExternal()) {
            started = sasl.external();
        } else {
            throw ProtocolError.ofConnection(
                    Condition.NOT_FOUND,
                    "the SASL mechanism was not offered; use PLAIN, ANONYMOUS or, with a client certificate and --tls-login-from, EXTERNAL");
        }
        login = started;
        connection.pause(Connection.Pause.ANSWER);
        started.thenAccept(this::loggedIn).exceptionally(failure -> {
            if (!started.isCancelled()) {
                connection.failed(new IllegalStateException("logging in failed", failure));
            }
            return null;
        });
    }

    /** A refusal leaves out the name, as people type passwords in its place and this text is logged. */
    private void loggedIn(Optional<Principal> result) {
        connection.resume(Connection.Pause.ANSWER);
        if (result.isEmpty()) {
            connection.closeWith(ProtocolError.ofConnection(
                    Condition.UNAUTHORIZED_ACCESS,
                    "Login was refused using authentication mechanism " + mechanism + "."));
            return;
        }
        principal = result.get();
        awaited = Awaited.AMQP_HEADER;
        out.send(0, new SaslOutcome().setCode(SaslCode.OK), Timing.AT_ONCE);
    }

    private void open(Open open, Frame frame) {
        long askedBytes = open.hasMaxFrameSize() ? open.getMaxFrameSize() & Frames.MAX_UINT : Frames.MAX_UINT;
        long idleMillis = open.getIdleTimeout() & Frames.MAX_UINT;
        if (askedBytes < Frames.MIN_FRAME_BYTES) {
            throw ProtocolError.ofConnection(
                    Condition.FRAME_SIZE_TOO_SMALL,
                    "max_frame_size (" + askedBytes + ") < minimum maximum frame size (" + Frames.MIN_FRAME_BYTES
                            + ")");
        } else if (idleMillis > 0 && idleMillis < MIN_IDLE_MILLIS) {
            throw ProtocolError.ofConnection(
                    Condition.NOT_ALLOWED,
                    "idle-time-out (" + idleMillis + " ms) < minimum idle-time-out (" + MIN_IDLE_MILLIS + " ms)");
        }
        int frameBytes = (int) Math.min(askedBytes, Frames.MAX_FRAME_BYTES);
        out.setFrameBytes(frameBytes);
        maxChannel = open.hasChannelMax() ? Math.min(maxChannel, open.getChannelMax()) : maxChannel;
        Map<String, Value> properties = new LinkedHashMap<>(TypedValues.readPlainFields(frame.field(PROPERTIES_FIELD)));
        properties.putIfAbsent("container_id", new Value.Chars(open.getContainerId()));

        Session client = openSession(Objects.requireNonNullElse(open.getHostname(), ""));
        int heartbeatSeconds = (int) (2 * idleTimeout.toSeconds());
        client.identify(Peers.of(
                Amqp10Descriptor.NAME,
                connection,
                properties,
                new SocketStatus.Negotiated(mechanism, maxChannel + 1, frameBytes, heartbeatSeconds)));
        awaited = Awaited.NOTHING;
        out.send(0, ownOpen(), Timing.AT_ONCE);
        connection.opened(client, idleTimeout, Duration.ofMillis(idleMillis));
    }

    private Session openSession(String hostname) {
        if (overLimit) {
            throw ProtocolError.ofConnection(
                    Condition.RESOURCE_LIMIT_EXCEEDED,
                    "connection refused: the connection limit (--max-connections) is reached");
        }
        String vhost = hostname.startsWith(VHOST_PREFIX) ? hostname.substring(VHOST_PREFIX.length()) : Vhost.DEFAULT;
        try {
            return services.engine.openSession(Objects.requireNonNull(principal), vhost, connection);
        } catch (Refusal refusal) {
            boolean isLimit = Condition.of(refusal).equals(Condition.RESOURCE_LIMIT_EXCEEDED);
            throw ProtocolError.ofConnection(
                    isLimit ? Condition.RESOURCE_LIMIT_EXCEEDED : Condition.UNAUTHORIZED_ACCESS, refusal.text());
        }
    }

    /** Clients choose behaviour by the product and version, so those name the server that Braid behaves as. */
    private Open ownOpen() {
        Map<Symbol, Object> properties = Map.of(
                Symbol.valueOf("product"), "RabbitMQ",
                Symbol.valueOf("version"), "4.2.0",
                Symbol.valueOf("platform"), "Braid",
                Symbol.valueOf("cluster_name"), "braid",
                Symbol.valueOf("node"), services.node);
        return new Open()
                .setContainerId("braid")
                .setMaxFrameSize(Frames.MAX_FRAME_BYTES)
                .setChannelMax(maxChannel)
                .setIdleTimeout(idleTimeout.toMillis())
                .setOfferedCapabilities(
                        Symbol.valueOf("LINK_PAIR_V1_0"),
                        Symbol.valueOf("ANONYMOUS-RELAY"),
                        Symbol.valueOf("DELAYED_DELIVERY"))
                .setProperties(properties);
    }
}
