package dev.braidmq.redis.server;

import static dev.braidmq.redis.connection.Flag.NO_SCRIPT;
import static dev.braidmq.redis.connection.KeyPositions.NONE;

import dev.braidmq.engine.access.User;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.value.Text;
import dev.braidmq.redis.connection.BlockedCommand;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Client;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Transaction;
import dev.braidmq.redis.wire.RedisException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** CLIENT. A client reaches those of its own user, and an administrator all in the vhost. */
public final class ClientCommands {
    private static final int MAX_LABEL_BYTES = 1024;

    private ClientCommands() {}

    public static void addTo(CommandTable table) {
        table.add("client|id", 2, NONE, call -> call.reply.integer(call.client.id), NO_SCRIPT);
        table.add("client|getname", 2, NONE, ClientCommands::getName, NO_SCRIPT);
        table.add("client|setname", 3, NONE, ClientCommands::setName, NO_SCRIPT);
        table.add("client|setinfo", 4, NONE, ClientCommands::setInfo, NO_SCRIPT);
        table.add(
                "client|info",
                2,
                NONE,
                call -> call.reply.verbatim(describe(call.client, call.keys().uptimeMillis())),
                NO_SCRIPT);
        table.add("client|list", -2, NONE, ClientCommands::list, NO_SCRIPT);
        table.add("client|kill", -3, NONE, ClientCommands::kill, NO_SCRIPT);
        table.add("client|unblock", -3, NONE, ClientCommands::unblock, NO_SCRIPT);
        table.add("client|reply", 3, NONE, ClientCommands::setReplyMode, NO_SCRIPT);
    }

    /** Returns text that can stand as one word of a line in CLIENT LIST. */
    static String label(byte[] text, String subject) {
        for (byte letter : text) {
            if (letter < '!' || letter > '~') {
                throw RedisException.error(subject + " cannot contain spaces, newlines or special characters.");
            }
        }
        if (text.length > MAX_LABEL_BYTES) {
            throw RedisException.error(subject + " cannot have more than " + MAX_LABEL_BYTES + " bytes.");
        }
        return Call.raw(text);
    }

    private static void getName(Call call) {
        call.reply.bulkOrNil(call.client.name.isEmpty() ? null : Call.ascii(call.client.name));
    }

    private static void setName(Call call) {
        call.client.name = label(call.bytes(2), "Client names");
        call.client.identify();
        call.reply.ok();
    }

    private static void setInfo(Call call) {
        switch (call.word(2)) {
            case "lib-name" -> call.client.libraryName = label(call.bytes(3), "lib-name");
            case "lib-ver" -> call.client.libraryVersion = label(call.bytes(3), "lib-ver");
            default -> throw RedisException.error("Unrecognized option '" + call.quote(2) + "'");
        }
        call.client.identify();
        call.reply.ok();
    }

    private static void setReplyMode(Call call) {
        switch (call.word(2)) {
            case "on" -> {
                call.client.replyMode.turnOn();
                call.reply.ok();
            }
            case "off" -> call.client.replyMode.turnOff();
            case "skip" -> call.client.replyMode.skipNext();
            default -> throw RedisException.syntax();
        }
    }

    private static void list(Call call) {
        Predicate<Client> filter = client -> true;
        if (call.count() == 4 && call.is(2, "type")) {
            filter = ofType(call, 3);
        } else if (call.count() > 3 && call.is(2, "id")) {
            Set<Long> ids = new LinkedHashSet<>();
            for (int i = 3; i < call.count(); i++) {
                ids.add(call.integer(i, "Invalid client ID"));
            }
            filter = client -> ids.contains(client.id);
        } else if (call.count() != 2) {
            throw RedisException.syntax();
        }
        call.reply.verbatim(reachable(call, filter).stream()
                .map(client -> describe(client, call.keys().uptimeMillis()))
                .collect(Collectors.joining()));
    }

    private static void kill(Call call) {
        boolean byAddress = call.count() == 3;
        List<Client> victims = reachable(call, byAddress ? atAddress(call.quote(2)) : killFilter(call));
        if (byAddress && victims.isEmpty()) {
            throw RedisException.error("No such client");
        }
        for (Client victim : victims) {
            if (victim.id == call.client.id) {
                victim.connection.quit();
            } else {
                call.client
                        .session()
                        .rights()
                        .actor()
                        .did(Action.DISCONNECT
                                .named(victim.principal().name())
                                .with("client", victim.connection.peer()));
                victim.connection.terminated("CLIENT KILL");
            }
        }
        if (byAddress) {
            call.reply.ok();
        } else {
            call.reply.integer(victims.size());
        }
    }

    private static void unblock(Call call) {
        if (call.count() > 4) {
            throw call.wrongOptions();
        }
        if (call.count() == 4 && !call.is(3, "timeout") && !call.is(3, "error")) {
            throw RedisException.error("CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
        }
        long id = call.integer(2);
        List<Client> found = reachable(call, client -> client.id == id);
        BlockedCommand blocked = found.isEmpty() ? null : found.get(0).blocked;
        if (blocked != null) {
            blocked.interrupt(call.is(3, "error") ? "UNBLOCKED client unblocked via CLIENT UNBLOCK" : null);
        }
        call.reply.flag(blocked != null);
    }

    private static Predicate<Client> killFilter(Call call) {
        List<Predicate<Client>> filters = new ArrayList<>();
        boolean skipsSelf = true;
        for (int i = 2; i < call.count(); i += 2) {
            String value = call.quote(i + 1);
            switch (call.word(i)) {
                case "id" -> {
                    long id = call.atLeast(i + 1, 1, "client-id should be greater than 0");
                    filters.add(client -> client.id == id);
                }
                case "type" -> filters.add(ofType(call, i + 1));
                case "addr" -> filters.add(atAddress(value));
                case "laddr" -> filters.add(client -> client.connection.local().equals(value));
                case "user" -> filters.add(client -> client.principal().name().equals(value));
                case "skipme" -> {
                    skipsSelf = call.is(i + 1, "yes");
                    if (!skipsSelf && !call.is(i + 1, "no")) {
                        throw RedisException.syntax();
                    }
                }
                default -> throw RedisException.syntax();
            }
        }
        long spared = skipsSelf ? call.client.id : 0;
        return client -> client.id != spared && filters.stream().allMatch(filter -> filter.test(client));
    }

    private static Predicate<Client> atAddress(String address) {
        return client -> client.connection.peer().equals(address);
    }

    private static Predicate<Client> ofType(Call call, int index) {
        return switch (call.word(index)) {
            case "normal" -> client -> client.subscriptions.count() == 0;
            case "pubsub" -> client -> client.subscriptions.count() > 0;
            case "master", "replica", "slave" -> client -> false;
            default -> throw RedisException.error("Unknown client type '" + call.quote(index) + "'");
        };
    }

    private static List<Client> reachable(Call call, Predicate<Client> filter) {
        Client asker = call.client;
        boolean reachesAll = asker.server.engine.logins().hasTag(asker.principal(), User.ADMINISTRATOR);
        return asker.vhostClients().clients.values().stream()
                .filter(client -> reachesAll || client.principal().isSameUserAs(asker.principal()))
                .filter(filter)
                .toList();
    }

    private static String describe(Client client, long uptimeMillis) {
        long ageSeconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - client.connectNanos);
        long idleSeconds = Math.max(0, Math.min(ageSeconds, (uptimeMillis - client.lastCommandMillis) / 1000));
        Transaction transaction = client.transaction;
        String flags = (client.vhostClients().monitors.contains(client) ? "O" : "")
                + (client.subscriptions.count() > 0 ? "P" : "")
                + (transaction.isOpen() ? "x" : "")
                + (client.blocked != null ? "b" : "");
        return "id=" + client.id
                + " addr=" + client.connection.peer()
                + " laddr=" + client.connection.local()
                + " name=" + client.name
                + " age=" + ageSeconds
                + " idle=" + idleSeconds
                + " flags=" + (flags.isEmpty() ? "N" : flags)
                + " db=" + client.keys().selected()
                + " sub=" + client.subscriptions.channels.size()
                + " psub=" + client.subscriptions.patterns.size()
                + " ssub=" + client.subscriptions.shardChannels.size()
                + " multi=" + (transaction.isOpen() ? transaction.queued().size() : -1)
                + " omem=" + client.connection.outbox().unsentBytes()
                + " cmd=" + client.lastCommand
                + " user=" + Text.printable(client.principal().name()).replace(' ', '_')
                + " resp=" + client.version
                + " lib-name=" + client.libraryName
                + " lib-ver=" + client.libraryVersion
                + "\n";
    }
}
