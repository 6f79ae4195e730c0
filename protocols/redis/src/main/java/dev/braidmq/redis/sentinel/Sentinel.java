package dev.braidmq.redis.sentinel;

import dev.braidmq.broker.protocol.ClusterHost;
import dev.braidmq.net.Connection;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Flag;
import dev.braidmq.redis.connection.KeyPositions;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers the command SENTINEL. Every name is that of the one master, which has no replicas.
 *
 * <p>In a cluster the master is the leader, whichever node was asked. A follower would serve as well, but clients compare
 * what several sentinels say, and would not be told when a follower has died. A change of leader closes every connection,
 * after which they ask again.
 */
public final class Sentinel {
    /** Gives the port of the Redis listener that is best for a client with or without TLS, or 0 if both are off. */
    public interface Ports {
        int of(boolean hasTls);
    }

    record Address(String host, int port) {}

    private final List<String> names;
    private final @Nullable String knownHost;
    private final Ports ports;
    private final Supplier<List<ClusterHost>> cluster;

    /**
     * Makes one.
     *
     * @param names those that are listed to a client that does not say which it wants
     * @param knownHost the host that is advertised, or else the only one that is bound, or null
     */
    public Sentinel(List<String> names, @Nullable String knownHost, Ports ports, Supplier<List<ClusterHost>> cluster) {
        this.names = names;
        this.knownHost = knownHost;
        this.ports = ports;
        this.cluster = cluster;
    }

    /** Lets the clients of the Redis port ask too. */
    public void addTo(CommandTable table) {
        table.add(
                "sentinel",
                -2,
                KeyPositions.NONE,
                call -> answer(call.arguments, call.client.connection, call.reply),
                Flag.NO_SCRIPT);
    }

    List<String> names() {
        return names;
    }

    /** Returns how many nodes there are in the cluster, or 0 on a single node. */
    int clusterSize() {
        return cluster.get().size();
    }

    void answer(byte[][] request, Connection asker, Reply reply) {
        String question = Call.excerpt(request[1], Call.QUOTED_BYTES).toLowerCase(Locale.ROOT);
        switch (question) {
            case "get-master-addr-by-name" -> {
                requireArguments(request, 3, question);
                Address master = master(asker);
                reply.array(2);
                reply.bulk(master.host);
                reply.bulk(Integer.toString(master.port));
            }
            case "master" -> {
                requireArguments(request, 3, question);
                describeMaster(request[2], master(asker), reply);
            }
            case "masters" -> {
                requireArguments(request, 2, question);
                Address master = master(asker);
                reply.array(names.size());
                names.forEach(name -> describeMaster(Call.ascii(name), master, reply));
            }
            case "replicas", "slaves" -> {
                requireArguments(request, 3, question);
                reply.array(0);
            }
            case "sentinels" -> {
                requireArguments(request, 3, question);
                listOthers(asker, reply);
            }
            case "failover" ->
                throw RedisException.error(
                        "Braid elects its own leader; to move it, run braid cluster transfer-leader");
            default ->
                throw RedisException.error("unknown subcommand '" + question + "'. SENTINEL has"
                        + " GET-MASTER-ADDR-BY-NAME, MASTER, MASTERS, REPLICAS, SLAVES and SENTINELS.");
        }
    }

    Address master(Connection asker) {
        int port = ports.of(asker.hasTls());
        if (port == 0) {
            throw RedisException.error("the broker serves no Redis port; start it with --redis-port");
        }
        String host = knownHost != null
                ? knownHost
                : cluster.get().stream()
                        .filter(ClusterHost::isSelf)
                        .map(ClusterHost::host)
                        .findAny()
                        .orElse(reached(asker).host);
        return new Address(host, port);
    }

    private void describeMaster(byte[] name, Address master, Reply reply) {
        int nodeCount = Math.max(1, clusterSize());
        reply.map(8);
        reply.bulk("name");
        reply.bulk(name);
        reply.text("ip", master.host);
        reply.text("port", Integer.toString(master.port));
        reply.text("flags", "master");
        reply.text("role-reported", "master");
        reply.text("num-slaves", "0");
        reply.text("num-other-sentinels", Integer.toString(nodeCount - 1));
        reply.text("quorum", Integer.toString(nodeCount / 2 + 1));
    }

    /**
     * Clients remember these, so none is named unless clients dial the hosts that the nodes know each other by. Nodes on
     * one host are left out too, as their ports must differ and are not known.
     */
    private void listOthers(Connection asker, Reply reply) {
        List<ClusterHost> nodes = cluster.get();
        Address reached = reached(asker);
        boolean areDialled = knownHost == null
                || nodes.stream().anyMatch(node -> node.isSelf() && node.host().equals(knownHost));
        List<ClusterHost> others = nodes.stream()
                .filter(node -> areDialled && !node.host().equals(reached.host))
                .filter(node -> nodes.stream()
                                .filter(other -> other.host().equals(node.host()))
                                .count()
                        == 1)
                .toList();
        reply.array(others.size());
        for (ClusterHost other : others) {
            reply.map(4);
            reply.text("name", other.host() + ":" + reached.port);
            reply.text("ip", other.host());
            reply.text("port", Integer.toString(reached.port));
            reply.text("flags", other.isReachable() ? "sentinel" : "s_down,sentinel,disconnected");
        }
    }

    private static Address reached(Connection asker) {
        String address = asker.local();
        int colon = address.lastIndexOf(':');
        return new Address(
                address.substring(0, colon).replace("[", "").replace("]", ""),
                Integer.parseInt(address.substring(colon + 1)));
    }

    private static void requireArguments(byte[][] request, int count, String question) {
        if (request.length != count) {
            throw RedisException.arity("sentinel|" + question);
        }
    }
}
