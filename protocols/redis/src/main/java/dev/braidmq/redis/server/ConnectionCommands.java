package dev.braidmq.redis.server;

import static dev.braidmq.redis.connection.Flag.NO_AUTH;
import static dev.braidmq.redis.connection.Flag.NO_MULTI;
import static dev.braidmq.redis.connection.Flag.NO_SCRIPT;
import static dev.braidmq.redis.connection.Flag.UNQUEUED;
import static dev.braidmq.redis.connection.Flag.WHILE_SUBSCRIBED;
import static dev.braidmq.redis.connection.KeyPositions.NONE;

import dev.braidmq.engine.access.Logins;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Client;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.connection.RedisOptions;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Greeting, logging in and leaving. */
public final class ConnectionCommands {
    /** The user that clients name when they have been given only a password. */
    private static final String DEFAULT_USER = "default";

    private ConnectionCommands() {}

    public static void addTo(CommandTable table) {
        table.add("ping", -1, NONE, ConnectionCommands::ping, WHILE_SUBSCRIBED);
        table.add("echo", 2, NONE, call -> call.reply.bulk(call.bytes(1)));
        table.add("auth", -2, NONE, ConnectionCommands::auth, NO_AUTH, NO_SCRIPT, NO_MULTI);
        table.add("hello", -1, NONE, ConnectionCommands::hello, NO_AUTH, NO_SCRIPT, NO_MULTI);
        table.add("quit", -1, NONE, ConnectionCommands::quit, NO_AUTH, NO_SCRIPT, UNQUEUED, WHILE_SUBSCRIBED);
        table.add("reset", 1, NONE, ConnectionCommands::reset, NO_AUTH, NO_SCRIPT, UNQUEUED, WHILE_SUBSCRIBED);
    }

    private static void ping(Call call) {
        if (call.count() > 2) {
            throw call.wrongArity();
        }
        if (call.client.version == 2 && call.client.subscriptions.count() > 0) {
            call.reply.array(2);
            call.reply.bulk("pong");
            call.reply.bulk(call.count() == 2 ? call.bytes(1) : new byte[0]);
        } else if (call.count() == 2) {
            call.reply.bulk(call.bytes(1));
        } else {
            call.reply.status("PONG");
        }
    }

    private static void auth(Call call) {
        if (call.count() > 3) {
            throw RedisException.syntax();
        }
        String user = call.count() == 3 ? Text.decode(call.bytes(1)) : DEFAULT_USER;
        logIn(call.client, user, call.bytes(call.count() - 1), call.reply::ok);
    }

    private static void hello(Call call) {
        long version = call.count() == 1
                ? call.client.version
                : call.integer(1, "Protocol version is not an integer or out of range");
        if (version < 2 || version > 3) {
            throw new RedisException("NOPROTO unsupported protocol version");
        }
        int userAt = 0;
        String name = null;
        int at = 2;
        while (at < call.count()) {
            if (call.is(at, "auth") && at + 2 < call.count()) {
                userAt = at + 1;
                at += 3;
            } else if (call.is(at, "setname") && at + 1 < call.count()) {
                name = ClientCommands.label(call.bytes(at + 1), "Client names");
                at += 2;
            } else {
                throw RedisException.error("Syntax error in HELLO option '" + call.quote(at) + "'");
            }
        }
        String newName = name;
        if (userAt > 0) {
            String user = Text.decode(call.bytes(userAt));
            logIn(call.client, user, call.bytes(userAt + 1), () -> greet(call, (int) version, newName));
        } else if (call.client.isLoggedIn()) {
            greet(call, (int) version, newName);
        } else {
            throw call.client.notLoggedIn(
                    "NOAUTH HELLO must be called with the client already authenticated, otherwise the"
                            + " HELLO AUTH <user> <pass> option can be used to authenticate the client and select the RESP"
                            + " protocol version at the same time");
        }
    }

    private static void greet(Call call, int version, @Nullable String name) {
        Client client = call.client;
        client.name = name == null ? client.name : name;
        client.version = version;
        client.identify();
        client.server.reply.setVersion(version);
        Reply reply = call.reply;
        reply.map(7);
        reply.text("server", "redis");
        reply.text("version", RedisOptions.VERSION);
        reply.number("proto", version);
        reply.number("id", client.id);
        reply.text("mode", "standalone");
        reply.text("role", "master");
        reply.bulk("modules");
        reply.array(0);
    }

    /** A client that has no place for a user's name gives {@code user:password} as its password. */
    private static void logIn(Client client, String user, byte[] password, Runnable answer) {
        Logins logins = client.server.engine.logins();
        String secret = Text.decode(password);
        boolean fromLoopback = client.connection.isFromLoopback();
        CompletableFuture<Optional<Principal>> login = user.equals(DEFAULT_USER) && secret.contains(":")
                ? logins.logIn(secret, fromLoopback, client.connection.log.origin())
                : logins.logIn(user, secret, fromLoopback, client.connection.log.origin());
        client.connection.await(login, result -> {
            try {
                client.become(result.orElseThrow(
                        () -> new RedisException("WRONGPASS invalid username-password pair or user is disabled.")));
            } catch (Refusal refusal) {
                throw Errors.of(refusal);
            }
            answer.run();
        });
    }

    private static void quit(Call call) {
        call.reply.ok();
        call.client.connection.quit();
    }

    private static void reset(Call call) {
        Client client = call.client;
        client.transaction.end();
        client.version = 2;
        client.replyMode.turnOn();
        client.name = "";
        // One that has not logged in must not gain more time to.
        if (client.isLoggedIn()) {
            client.logOut();
            client.connection.awaitLogin();
        }
        call.reply.status("RESET");
    }
}
