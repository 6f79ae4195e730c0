package dev.braidmq.redis.connection;

import java.util.LinkedHashMap;
import java.util.Map;

/** The volatile state that the clients of one vhost share. No client sees anything of another vhost. */
public final class VhostClients {
    final String vhost;
    public final Map<Long, Client> clients = new LinkedHashMap<>();
    public final Subscribers channels = new Subscribers();
    public final Subscribers patterns = new Subscribers();

    VhostClients(String vhost) {
        this.vhost = vhost;
    }
}
