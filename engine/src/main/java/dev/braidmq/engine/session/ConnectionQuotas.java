package dev.braidmq.engine.session;

import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.access.UserTable;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.HashMap;
import java.util.Map;

/** Counts the connections of each vhost and user, and each user's channels, and refuses those beyond a limit. */
public final class ConnectionQuotas {
    /**
     * The connections of each vhost or user. A connection is known by its listener, and counts once however many sessions
     * it has, so that a client can log in again at the limit.
     */
    private static final class Tally<K> {
        private final Map<K, Map<Session.Listener, Integer>> sessions = new HashMap<>();

        int count(K key) {
            return sessions.getOrDefault(key, Map.of()).size();
        }

        boolean admits(K key, Session.Listener connection, long limit) {
            return count(key) < limit || sessions.getOrDefault(key, Map.of()).containsKey(connection);
        }

        void add(K key, Session.Listener connection, int change) {
            addTo(sessions.computeIfAbsent(key, absent -> new HashMap<>()), connection, change);
            sessions.remove(key, Map.of());
        }
    }

    private final VhostTable vhosts;
    private final UserTable users;
    private final Tally<Vhost> byVhost = new Tally<>();
    private final Tally<String> byUser = new Tally<>();
    private final Map<String, Integer> channels = new HashMap<>();

    ConnectionQuotas(VhostTable vhosts, UserTable users) {
        this.vhosts = vhosts;
        this.users = users;
    }

    /** Returns how much there is of what one of a vhost's limits bounds. */
    public int usedInVhost(String name, Limit limit) {
        Vhost vhost = vhosts.require(name);
        return limit == Limit.MAX_QUEUES ? vhost.queueCount() : byVhost.count(vhost);
    }

    /** Does the same for one of a user's. */
    public int usedByUser(String user, Limit limit) {
        return limit == Limit.MAX_CHANNELS ? channels.getOrDefault(user, 0) : byUser.count(user);
    }

    void requireRoom(Rights rights, Session.Listener connection) {
        Vhost vhost = rights.vhost();
        long ofVhost = vhost.settings().limits().of(Limit.MAX_CONNECTIONS);
        if (!byVhost.admits(vhost, connection, ofVhost)) {
            throw reached("access to vhost '" + vhost.name() + "' refused for user '"
                    + rights.principal().name() + "': connection limit (" + ofVhost + ") is reached");
        }
        String user = rights.limitedUser();
        if (user == null) {
            return;
        }
        long ofUser = users.limits(user).of(Limit.MAX_CONNECTIONS);
        if (!byUser.admits(user, connection, ofUser)) {
            throw reached(
                    "connection refused for user '" + user + "': user connection limit (" + ofUser + ") is reached");
        }
    }

    /** Counts a session and its channels, and returns what takes it out of the count. */
    Runnable enter(Session session, Session.Listener connection) {
        Vhost vhost = session.rights().vhost();
        String user = session.rights().limitedUser();
        byVhost.add(vhost, connection, 1);
        if (user == null) {
            return () -> byVhost.add(vhost, connection, -1);
        }
        byUser.add(user, connection, 1);
        session.consumers().countWith(change -> countChannel(user, change));
        return () -> {
            byVhost.add(vhost, connection, -1);
            byUser.add(user, connection, -1);
        };
    }

    private void countChannel(String user, int change) {
        long limit = users.limits(user).of(Limit.MAX_CHANNELS);
        if (change > 0 && usedByUser(user, Limit.MAX_CHANNELS) >= limit) {
            throw reached("number of channels opened for user '" + user
                    + "' has reached the maximum allowed user limit of " + limit);
        }
        addTo(channels, user, change);
    }

    private static <K> void addTo(Map<K, Integer> counts, K key, int change) {
        counts.merge(key, change, Integer::sum);
        counts.remove(key, 0);
    }

    private static Refusal reached(String message) {
        return new Refusal(Refusal.Kind.LIMIT_REACHED, message);
    }
}
