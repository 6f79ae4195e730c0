package dev.braidmq.redis.connection;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.net.Outbox;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.Set;

/** The clients of one vhost that have sent MONITOR, and are shown every command there. */
public final class Monitors {
    /** A line ends after about so many bytes, and says what it leaves out. */
    private static final int MAX_LINE_BYTES = 32 << 10;

    private static final int MAX_BACKLOG_BYTES = 16 << 20;

    /** Sending may close one, but only after the command at hand. */
    private final Set<Client> clients = new LinkedHashSet<>(2);

    /** Throws unless the client may see every value, and slow down everyone else. */
    public void add(Client client) {
        Errors.requireOnAll(client, Right.READ);
        Errors.requireOnAll(client, Right.CONFIGURE);
        clients.add(client);
    }

    public boolean contains(Client client) {
        return clients.contains(client);
    }

    void remove(Client client) {
        clients.remove(client);
    }

    boolean isEmpty() {
        return clients.isEmpty();
    }

    @SuppressWarnings("ReferenceEquality") // A script's commands reply to the script.
    void show(Call call, int database) {
        if (call.command.name.equals("monitor")) {
            return;
        }
        RedisServer server = call.client.server;
        String source = call.reply == server.reply ? call.client.connection.peer() : "lua";
        String line = describe(server.engine.nowMillis(), database, source, Passwords.hide(call));
        for (Client monitor : clients) {
            if (!monitor.connection.isGone()) {
                send(monitor, line);
            }
        }
    }

    private static void send(Client monitor, String line) {
        Outbox outbox = monitor.connection.outbox();
        long backlogBytes = Math.min(MAX_BACKLOG_BYTES, outbox.unsentBytes() + outbox.roomBytes());
        if (!monitor.keys().mayOnAll(Right.READ) || !monitor.keys().mayOnAll(Right.CONFIGURE)) {
            monitor.connection.drop("its user has lost the rights that MONITOR needs");
        } else if (outbox.unsentBytes() + line.length() + 3 > backlogBytes) {
            monitor.connection.drop("its MONITOR is more than " + backlogBytes + " bytes behind");
        } else {
            monitor.connection.sendAside(reply -> reply.status(line));
        }
    }

    private static String describe(long nowMillis, int database, String source, byte[][] request) {
        StringBuilder line = new StringBuilder(128).append(nowMillis).append("000");
        line.insert(Math.max(0, line.length() - 6), '.');
        line.append(" [").append(database).append(' ').append(source).append(']');
        for (int i = 0; i < request.length; i++) {
            if (line.length() >= MAX_LINE_BYTES) {
                line.append(" \"... (").append(request.length - i).append(" more arguments)\"");
                break;
            }
            quote(request[i], line.append(' '));
        }
        return line.toString();
    }

    private static void quote(byte[] argument, StringBuilder line) {
        line.append('"');
        for (int i = 0; i < argument.length; i++) {
            if (line.length() >= MAX_LINE_BYTES) {
                line.append("... (").append(argument.length - i).append(" more bytes)");
                break;
            }
            byte letter = argument[i];
            switch (letter) {
                case '"', '\\' -> line.append('\\').append((char) letter);
                case '\n' -> line.append("\\n");
                case '\r' -> line.append("\\r");
                case '\t' -> line.append("\\t");
                case 7 -> line.append("\\a");
                case '\b' -> line.append("\\b");
                default -> {
                    if (letter >= ' ' && letter <= '~') {
                        line.append((char) letter);
                    } else {
                        HexFormat.of().toHexDigits(line.append("\\x"), letter);
                    }
                }
            }
        }
        line.append('"');
    }
}
