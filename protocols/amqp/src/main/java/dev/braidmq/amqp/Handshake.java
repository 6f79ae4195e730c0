package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.ReplyCode;
import dev.braidmq.amqp.wire.WireReader;
import dev.braidmq.broker.protocol.Peers;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.session.SocketStatus;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.net.Connection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes a connection from its protocol header to {@code connection.open-ok}: logging in, tuning and choosing a vhost. */
final class Handshake {
    private static final int HEARTBEAT_SECONDS = 60;
    private static final List<String> CAPABILITIES = List.of(
            "authentication_failure_close",
            "basic.nack",
            "connection.blocked",
            "consumer_cancel_notify",
            "consumer_priorities",
            "direct_reply_to",
            "exchange_exchange_bindings",
            "per_consumer_qos",
            "publisher_confirms");

    private final AmqpConnection connection;
    private final AmqpProtocol protocol;
    private final boolean overLimit;
    private int expected = Methods.CONNECTION_START_OK;
    private @Nullable CompletableFuture<Optional<Principal>> login;
    private @Nullable Principal principal;
    private Map<String, Value> clientProperties = Map.of();
    private boolean hearsCancels;
    private boolean hearsBlocks;
    private String chosenMechanism = "";
    private int heartbeatSeconds;
    private boolean hearsRefusedLogin;
    private int maxChannels;
    private int frameBytes = Frames.MAX_FRAME_BYTES;

    Handshake(AmqpConnection connection, AmqpProtocol protocol, boolean overLimit) {
        this.connection = connection;
        this.protocol = protocol;
        this.overLimit = overLimit;
    }

    boolean hasLoggedIn() {
        return principal != null;
    }

    /** Whether the client can be told that a consumer was cancelled. */
    boolean hearsCancels() {
        return hearsCancels;
    }

    /** Whether the client can be told that its publishes are blocked. */
    boolean hearsBlocks() {
        return hearsBlocks;
    }

    /** Whether the client can be told that its login failed. Any other takes a closed socket to mean that. */
    boolean hearsRefusedLogin() {
        return hearsRefusedLogin;
    }

    int maxChannels() {
        return maxChannels;
    }

    int frameBytes() {
        return frameBytes;
    }

    /** Clients choose behaviour by the product and version, so those name the server that Braid behaves as. */
    void start() {
        Map<String, Value> capabilities = new LinkedHashMap<>();
        CAPABILITIES.forEach(capability -> capabilities.put(capability, new Value.Flag(true)));
        Map<String, Value> properties = Map.of(
                "product", new Value.Chars("RabbitMQ"),
                "version", new Value.Chars("4.2.0"),
                "platform", new Value.Chars("Braid"),
                "information", new Value.Chars("This is Braid, a broker compatible with RabbitMQ's clients."),
                "cluster_name", new Value.Chars("braid"),
                "capabilities", new Value.Table(capabilities));
        connection.output.sendAtOnce(
                0,
                Methods.CONNECTION_START,
                out -> out.octet(0)
                        .octet(9)
                        .table(properties)
                        .longString("PLAIN AMQPLAIN ANONYMOUS" + (connection.sasl.offersExternal() ? " EXTERNAL" : ""))
                        .longString("en_US"));
    }

    void handle(int method, WireReader in) {
        if (method != expected) {
            throw new AmqpException(
                    ReplyCode.COMMAND_INVALID, "expected " + Methods.show(expected) + ", got " + Methods.show(method));
        }
        switch (method) {
            case Methods.CONNECTION_START_OK -> logIn(in);
            case Methods.CONNECTION_TUNE_OK -> tune(in);
            default -> open(in.shortString());
        }
    }

    /** Spares the work of a login that nobody waits for any more. */
    void abandon() {
        if (login != null) {
            login.cancel(false);
        }
    }

    private void logIn(WireReader in) {
        clientProperties = in.table();
        if (clientProperties.get("capabilities") instanceof Value.Table capabilities) {
            hearsCancels = new Value.Flag(true).equals(capabilities.fields().get("consumer_cancel_notify"));
            hearsBlocks = new Value.Flag(true).equals(capabilities.fields().get("connection.blocked"));
            hearsRefusedLogin =
                    new Value.Flag(true).equals(capabilities.fields().get("authentication_failure_close"));
        }
        String mechanism = in.shortString();
        chosenMechanism = mechanism;
        login = authenticate(mechanism, in);
        connection.pause(Connection.Pause.ANSWER);
        login.thenAccept(result -> {
                    connection.resume(Connection.Pause.ANSWER);
                    result.ifPresentOrElse(this::offerTuning, () -> refuseLogin(mechanism));
                })
                .exceptionally(failure -> {
                    if (login != null && !login.isCancelled()) {
                        connection.failed(new IllegalStateException("logging in failed", failure));
                    }
                    return null;
                });
    }

    private CompletableFuture<Optional<Principal>> authenticate(String mechanism, WireReader in) {
        return switch (mechanism) {
            case "PLAIN" -> connection.sasl.plain(in.longString());
            case "AMQPLAIN" -> {
                Map<String, Value> fields = in.table();
                Value none = new Value.Chars("");
                yield connection.sasl.password(
                        fields.getOrDefault("LOGIN", none).show(),
                        fields.getOrDefault("PASSWORD", none).show());
            }
            case "EXTERNAL" -> {
                if (!connection.sasl.offersExternal()) {
                    throw new AmqpException(
                            ReplyCode.COMMAND_INVALID,
                            "EXTERNAL needs a client certificate, and a broker with --tls-login-from");
                }
                yield connection.sasl.external();
            }
            case "ANONYMOUS" -> connection.sasl.anonymous();
            default ->
                throw new AmqpException(
                        ReplyCode.COMMAND_INVALID,
                        "unknown authentication mechanism; use PLAIN, AMQPLAIN or ANONYMOUS");
        };
    }

    /** The name is left out, as people type passwords in its place and this text is logged. */
    private void refuseLogin(String mechanism) {
        String hint =
                protocol.engine.logins().anonymous(connection.isFromLoopback()).isPresent()
                        ? ""
                        : " This broker serves neither anonymous clients nor guest's default password here, and guest only from loopback.";
        connection.closeWith(new AmqpException(
                ReplyCode.ACCESS_REFUSED,
                "Login was refused using authentication mechanism " + mechanism + "." + hint,
                Methods.NONE));
    }

    private void offerTuning(Principal loggedIn) {
        principal = loggedIn;
        expected = Methods.CONNECTION_TUNE_OK;
        connection.output.sendAtOnce(
                0,
                Methods.CONNECTION_TUNE,
                out -> out.shortInt(protocol.options.maxChannels())
                        .integer(Frames.MAX_FRAME_BYTES)
                        .shortInt(HEARTBEAT_SECONDS));
    }

    private void tune(WireReader in) {
        maxChannels = negotiate("channel_max", in.shortInt(), 1, protocol.options.maxChannels());
        frameBytes = negotiate(
                "frame_max", Integer.toUnsignedLong(in.integer()), Frames.MIN_FRAME_BYTES, Frames.MAX_FRAME_BYTES);
        connection.output.setFrameBytes(frameBytes);
        heartbeatSeconds = in.shortInt();
        connection.startHeartbeats(heartbeatSeconds);
        expected = Methods.CONNECTION_OPEN;
    }

    /** Zero asks for the server's limit. */
    private static int negotiate(String name, long asked, int min, int max) {
        if (asked != 0 && (asked < min || asked > max)) {
            throw new AmqpException(
                    ReplyCode.NOT_ALLOWED,
                    "negotiated " + name + " = " + asked + " must be from " + min + " to " + max);
        }
        return asked == 0 ? max : (int) asked;
    }

    private void open(String vhost) {
        if (overLimit) {
            throw new AmqpException(
                    ReplyCode.NOT_ALLOWED, "connection refused: the connection limit (--max-connections) is reached");
        }
        try {
            Session session = protocol.engine.openSession(Objects.requireNonNull(principal), vhost, connection);
            session.identify(Peers.of(
                    "amqp",
                    connection,
                    clientProperties,
                    new SocketStatus.Negotiated(chosenMechanism, maxChannels, frameBytes, heartbeatSeconds)));
            connection.opened(session);
        } catch (Refusal refusal) {
            connection.closeWith(new AmqpException(ReplyCode.NOT_ALLOWED, refusal.text()));
            return;
        }
        connection.output.sendAtOnce(0, Methods.CONNECTION_OPEN_OK, out -> out.shortString(""));
    }
}
