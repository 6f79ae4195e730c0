package dev.braidmq.redis.sentinel;

import dev.braidmq.net.Connection;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.RedisOptions;
import dev.braidmq.redis.wire.Glob;
import dev.braidmq.redis.wire.ProtocolException;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import dev.braidmq.redis.wire.RequestDecoder;
import dev.braidmq.redis.wire.RespReply;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client of the Sentinel port. */
final class SentinelConnection extends Connection {
    private static final Logger LOG = LoggerFactory.getLogger(SentinelConnection.class);

    private static final int MAX_SUBSCRIPTIONS = 64;
    private static final int MAX_CHANNEL_BYTES = 128;

    /** Of Sentinel's events, the one that makes a client ask again whatever it calls the master. */
    private static final String FAILOVER_END = "failover-end";

    /** Lettuce ignores an event within 5 s of another. */
    private static final Duration REPEAT_DELAY = Duration.ofSeconds(6);

    private final SentinelProtocol protocol;
    private final Sentinel sentinel;
    private final RespReply reply;
    private final long id;
    private final boolean isRefused;
    private final RequestDecoder decoder;
    private final Set<String> channels = new LinkedHashSet<>();
    private final Set<String> patterns = new LinkedHashSet<>();
    private @Nullable Future<?> firstRequestDeadline;
    private @Nullable Future<?> repeat;
    private int version = 2;
    private boolean quitting;

    SentinelConnection(SentinelProtocol protocol, Channel channel, long id, boolean isRefused) {
        super(channel, protocol.gate);
        this.protocol = protocol;
        this.sentinel = protocol.sentinel;
        this.reply = protocol.reply;
        this.id = id;
        this.isRefused = isRefused;
        int maxBytes = protocol.options.maxLoginBytes();
        this.decoder = new RequestDecoder(maxBytes, maxBytes, sizeBytes -> true);
    }

    @Override
    protected void opened() {
        if (isRefused) {
            closeWith("ERR max number of clients reached (--max-connections, of which Sentinel's may take half)");
        } else {
            firstRequestDeadline = after(
                    protocol.options.handshakeTimeout(),
                    () -> closeWith("ERR no request came within --handshake-timeout"));
        }
    }

    @Override
    protected boolean decode(ByteBuf in) {
        try {
            byte[][] request = decoder.next(in);
            if (request == null) {
                return false;
            }
            beginReply();
            if (request.length > 0) {
                cancel(firstRequestDeadline);
                answer(request);
            }
        } catch (ProtocolException error) {
            closeWith(error.text());
            return false;
        } catch (RedisException error) {
            beginReply().error(error.text());
        }
        send();
        if (quitting) {
            closeAfterOutput();
        }
        return true;
    }

    @Override
    protected String describeRequest() {
        return "a request to Sentinel";
    }

    @Override
    protected void roomMade() {}

    @Override
    protected void failed(Exception cause) {
        LOG.error("Closing the connection from {}", peer(), cause);
        closeWith("ERR the broker could not handle this; its log says why");
    }

    @Override
    protected void ended() {
        cancel(firstRequestDeadline);
        cancel(repeat);
    }

    private void answer(byte[][] request) {
        String command = Call.excerpt(request[0], Call.QUOTED_BYTES).toLowerCase(Locale.ROOT);
        if (request.length == 1 && command.matches("sentinel|auth|client|p?subscribe")) {
            throw RedisException.arity(command);
        }
        switch (command) {
            case "sentinel" -> sentinel.answer(request, this, reply);
            case "ping" -> ping(request);
            case "hello" -> hello(request);
            case "auth" -> reply.ok();
            case "client" -> client(request);
            case "info" -> info();
            case "role" -> {
                reply.array(2);
                reply.bulk("sentinel");
                reply.bulks(sentinel.names().stream().map(Call::ascii).toList());
            }
            case "subscribe" -> subscribe(command, channels, namesIn(request));
            case "psubscribe" -> subscribeToPatterns(namesIn(request));
            case "unsubscribe" -> unsubscribe(command, channels, namesIn(request));
            case "punsubscribe" -> unsubscribe(command, patterns, namesIn(request));
            case "quit" -> {
                reply.ok();
                quitting = true;
            }
            default ->
                throw RedisException.error("unknown command '" + command + "'; this is the Sentinel port, which only"
                        + " says where the Redis port is");
        }
    }

    private void ping(byte[][] request) {
        if (version == 2 && subscriptionCount() > 0) {
            reply.bulks(List.of(Call.ascii("pong"), request.length > 1 ? request[1] : new byte[0]));
        } else if (request.length > 1) {
            reply.bulk(request[1]);
        } else {
            reply.status("PONG");
        }
    }

    private void hello(byte[][] request) {
        if (request.length > 1) {
            if (!Call.spells(request[1], "2") && !Call.spells(request[1], "3")) {
                throw new RedisException("NOPROTO unsupported protocol version");
            }
            version = request[1][0] - '0';
        }
        reply.setVersion(version);
        reply.map(6);
        reply.text("server", "redis");
        reply.text("version", RedisOptions.VERSION);
        reply.number("proto", version);
        reply.number("id", id);
        reply.text("mode", "sentinel");
        reply.bulk("modules");
        reply.array(0);
    }

    /** Libraries name themselves as they connect, and some fail if they cannot. Nothing lists these clients. */
    private void client(byte[][] request) {
        if (!Call.spells(request[1], "setname") && !Call.spells(request[1], "setinfo")) {
            throw RedisException.error("unknown subcommand '" + Call.excerpt(request[1], Call.QUOTED_BYTES)
                    + "'. The Sentinel port has CLIENT SETNAME and SETINFO.");
        }
        reply.ok();
    }

    private void info() {
        Sentinel.Address master = sentinel.master(this);
        List<String> names = sentinel.names();
        StringBuilder text = new StringBuilder("# Server\r\nredis_version:" + RedisOptions.VERSION
                + "\r\nserver_name:braid\r\nredis_mode:sentinel\r\n\r\n# Sentinel\r\nsentinel_masters:" + names.size()
                + "\r\n");
        for (int i = 0; i < names.size(); i++) {
            text.append("master" + i + ":name=" + names.get(i) + ",status=ok,address=" + master.host() + ":"
                    + master.port() + ",slaves=0,sentinels=" + Math.max(1, sentinel.clusterSize()) + "\r\n");
        }
        reply.verbatim(text.toString());
    }

    private void subscribe(String command, Set<String> held, List<String> names) {
        if (subscriptionCount() + names.size() > MAX_SUBSCRIPTIONS
                || names.stream().anyMatch(name -> name.length() > MAX_CHANNEL_BYTES)) {
            throw RedisException.error("a client of the Sentinel port may have " + MAX_SUBSCRIPTIONS
                    + " subscriptions, of " + MAX_CHANNEL_BYTES + " bytes each");
        }
        for (String name : names) {
            held.add(name);
            confirm(command, name);
        }
    }

    /** Such a subscriber may have been cut off by a change of leader, and Lettuce does not ask again unless it is told to. */
    private void subscribeToPatterns(List<String> names) {
        subscribe("psubscribe", patterns, names);
        if (sentinel.clusterSize() > 0) {
            announceLeader();
            cancel(repeat);
            repeat = after(REPEAT_DELAY, () -> {
                beginReply();
                announceLeader();
                send();
            });
        }
    }

    private void announceLeader() {
        Sentinel.Address master = sentinel.master(this);
        for (String pattern : patterns) {
            if (Glob.matches(Call.ascii(pattern), Call.ascii(FAILOVER_END))) {
                reply.push(4);
                reply.bulk("pmessage");
                reply.bulk(Call.ascii(pattern));
                reply.bulk(FAILOVER_END);
                reply.bulk("master " + sentinel.names().get(0) + " " + master.host() + " " + master.port());
            }
        }
    }

    private void unsubscribe(String command, Set<String> held, List<String> names) {
        if (names.isEmpty() && held.isEmpty()) {
            confirm(command, null);
        }
        for (String name : names.isEmpty() ? List.copyOf(held) : names) {
            held.remove(name);
            confirm(command, name);
        }
    }

    private void confirm(String command, @Nullable String name) {
        reply.push(3);
        reply.bulk(command);
        reply.bulkOrNil(name == null ? null : Call.ascii(name));
        reply.integer(subscriptionCount());
    }

    private int subscriptionCount() {
        return channels.size() + patterns.size();
    }

    private static List<String> namesIn(byte[][] request) {
        return Arrays.stream(request, 1, request.length).map(Call::raw).toList();
    }

    private void closeWith(String error) {
        beginReply().error(error);
        send();
        closeAfterOutput();
    }

    private Reply beginReply() {
        return reply.begin(version, Integer.MAX_VALUE);
    }

    private void send() {
        if (reply.size() > 0) {
            reply.moveTo(outbox().buffer(reply.size()));
        }
    }
}
