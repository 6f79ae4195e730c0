package dev.braidmq.redis.connection;

import dev.braidmq.broker.protocol.Peers;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.redis.stats.VhostStats;
import dev.braidmq.redis.wire.RedisException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Who is on a connection, and the state that their commands have set. */
public final class Client {
    /** What health probes send. */
    private static final Set<String> PROBING =
            Set.of("ping", "auth", "hello", "info", "role", "quit", "select", "client|setinfo", "client|setname");

    public final RedisServer server;
    public final RedisConnection connection;
    public final long id;
    public final long connectNanos = System.nanoTime();
    public final Subscriptions subscriptions;
    public final Transaction transaction;
    public final ReplyMode replyMode = new ReplyMode();

    /** The version of RESP. */
    public int version = 2;

    public String name = "";
    public String libraryName = "";
    public String libraryVersion = "";
    public String lastCommand = "NULL";

    /** The engine's uptime, or 0 before the first. */
    public long lastCommandMillis;

    public @Nullable BlockedCommand blocked;

    private boolean isInLog;
    private @Nullable Principal principal;
    private @Nullable Session session;
    private @Nullable Refusal limitReached;
    private @Nullable Keys keys;
    private @Nullable VhostClients vhostClients;
    private @Nullable String countedIn;
    private long reportedInputBytes;
    private long reportedOutputBytes;

    Client(RedisServer server, RedisConnection connection) {
        this.server = server;
        this.connection = connection;
        this.id = ++server.lastClientId;
        this.subscriptions = new Subscriptions(connection.memory.open());
        this.transaction = new Transaction(connection.memory.open());
    }

    public boolean isLoggedIn() {
        return session != null;
    }

    public Principal principal() {
        return Objects.requireNonNull(principal);
    }

    public Session session() {
        return Objects.requireNonNull(session);
    }

    public Keys keys() {
        return Objects.requireNonNull(keys);
    }

    public VhostClients vhostClients() {
        return Objects.requireNonNull(vhostClients);
    }

    /** Lets the client in without credentials, if it may come so. */
    void logInAnonymously() {
        server.engine.logins().anonymous(connection.isFromLoopback()).ifPresent(anonymous -> {
            try {
                become(anonymous);
            } catch (Refusal refusal) {
                logOut();
                limitReached = refusal.kind() == Refusal.Kind.LIMIT_REACHED ? refusal : null;
            }
        });
    }

    /** Returns the error for a client that is not logged in. One that needs no credentials is told what kept it out. */
    public RedisException notLoggedIn(String noAuth) {
        return limitReached != null ? Errors.of(limitReached) : new RedisException(noAuth);
    }

    /** Changes the user, or throws the engine's refusal and changes nothing. */
    public void become(Principal user) {
        if (subscriptions.count() > 0) {
            throw RedisException.error("a subscriber cannot log in again; unsubscribe first");
        }
        Session opened = server.engine.openSession(user, connection);
        int database = keys == null ? 0 : keys.selected();
        logOut();
        limitReached = null;
        principal = user;
        session = opened;
        isInLog = false;
        keys = opened.keys();
        keys.select(database);
        vhostClients = server.join(opened.rights().vhost(), this);
        if (!vhostClients.vhost.equals(countedIn)) {
            countedIn = vhostClients.vhost;
            vhostClients.stats.connectionCount++;
        }
        identify();
    }

    /** Logs the connection as open with its first command that a health probe would not send. */
    void enterInLog(Command command) {
        if (!isInLog && !PROBING.contains(command.name)) {
            isInLog = true;
            connection.log.opened(session().rights().actor(), connection.hasTls());
        }
    }

    /** Tells the engine what operators are to see of the client, whenever that has changed. */
    public void identify() {
        Map<String, Value> properties = new TreeMap<>();
        Map.of("connection_name", name, "product", libraryName, "version", libraryVersion)
                .forEach((label, text) -> {
                    if (!text.isEmpty()) {
                        properties.put(label, new Value.Chars(text));
                    }
                });
        session().identify(Peers.of("redis", connection, properties));
    }

    /** Adds what it has sent and been sent since it last did so. */
    void reportTraffic(VhostStats stats) {
        long inputBytes = connection.received().total();
        long outputBytes = connection.outbox().sent().total();
        stats.inputBytes += inputBytes - reportedInputBytes;
        stats.outputBytes += outputBytes - reportedOutputBytes;
        reportedInputBytes = inputBytes;
        reportedOutputBytes = outputBytes;
    }

    /** Gives back all that the client holds in its vhost. */
    public void logOut() {
        if (blocked != null) {
            blocked.end();
        }
        if (session != null && keys != null && vhostClients != null) {
            transaction.loseWatches();
            keys.close();
            subscriptions.dropAll(this);
            server.leave(vhostClients, this);
            session.close();
        }
        principal = null;
        session = null;
        keys = null;
        vhostClients = null;
    }
}
