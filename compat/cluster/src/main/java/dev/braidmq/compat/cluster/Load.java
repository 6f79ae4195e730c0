package dev.braidmq.compat.cluster;

import dev.braidmq.compat.cluster.Operation.Kind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import redis.clients.jedis.Jedis;

/** The clients. Each node has senders of every protocol that dial it alone, so one that is cut off is still asked. */
final class Load {
    final History history = new History();
    final Counter counter = new Counter(history);

    private final Cluster cluster;
    private final List<Clients> protocols;
    private final List<Worker<?>> workers = new ArrayList<>();
    private final List<Clients.Resource> consumers = new ArrayList<>();
    private final AtomicLong serial = new AtomicLong();

    /** Keys are left out for a release that knows none. */
    Load(Cluster cluster, boolean withKeys) {
        this.cluster = cluster;
        this.protocols = new ArrayList<>(
                List.of(new AmqpClients(), new NsqClients(cluster.http), new RedisClients(), new RocketMqClients()));
        if (withKeys) {
            protocols.add(new KeyedClients(history));
        }
    }

    void start() throws Exception {
        for (Clients clients : protocols) {
            prepare(clients);
            consumers.add(clients.consume(cluster.nodes, name -> history.received(clients.protocol(), name)));
        }
        for (Node node : cluster.nodes) {
            for (Clients clients : protocols) {
                workers.add(new Worker<>(
                        clients.protocol() + " sender at " + node,
                        () -> clients.sender(node),
                        clients.protocol() == Protocol.KEYED
                                ? new RetryingSender(history, node)::sendSome
                                : sender -> send(clients.protocol(), node, sender),
                        sender -> sender.resource().close()));
            }
            workers.add(redisWorker("incrementer", node, jedis -> counter.increment(node, jedis)));
            workers.add(redisWorker("reader", node, jedis -> counter.read(node, jedis)));
        }
    }

    /** Waits until each of these nodes has acknowledged a new message in every protocol, and a new increment. */
    void awaitProgress(List<Node> nodes) throws Exception {
        long now = history.nowNanos();
        cluster.await(
                "progress at " + nodes,
                () -> nodes.stream()
                        .allMatch(node -> history.answeredSince(Kind.INCREMENT, Protocol.REDIS, node.name, now)
                                && history.answeredSince(Kind.READ, Protocol.REDIS, node.name, now)
                                && protocols.stream()
                                        .map(Clients::protocol)
                                        .allMatch(each -> history.answeredSince(Kind.SEND, each, node.name, now))));
    }

    /** Stops the senders, and then the consumers once they have caught up. */
    void finish() throws Exception {
        for (Worker<?> worker : workers) {
            worker.close();
        }
        try {
            cluster.await("the consumers", history::isAllDelivered);
        } catch (TimeoutException e) {
            // The checker names what is missing.
            System.out.println(e.getMessage());
        }
        for (Clients.Resource consumer : consumers) {
            consumer.close();
        }
    }

    Holdings read(Node node, String log) throws Exception {
        Map<Protocol, List<String>> messages = new EnumMap<>(Protocol.class);
        for (Clients clients : protocols) {
            messages.put(clients.protocol(), clients.kept(node));
        }
        return new Holdings(node.name, log, messages, Counter.valueAt(node));
    }

    List<Worker<?>> workers() {
        return workers;
    }

    /** On a busy machine the lead can change hands even before the first fault. */
    private void prepare(Clients clients) throws Exception {
        cluster.await("the declarations of " + clients.protocol(), () -> {
            Node leader = cluster.awaitLeader();
            try {
                clients.prepare(leader);
                return true;
            } catch (Exception e) {
                System.out.println("declaring again after " + e);
                return false;
            }
        });
    }

    private void send(Protocol protocol, Node node, Clients.Sender sender) throws Exception {
        String name = protocol + "-" + node + "-" + serial.incrementAndGet();
        byte[] body = Bodies.of(name);
        history.attempt(Kind.SEND, protocol, node.name, name, () -> {
            sender.send().send(body);
            return name;
        });
    }

    private static Worker<Jedis> redisWorker(String job, Node node, Worker.Step<Jedis> step) {
        return new Worker<>("Redis " + job + " at " + node, () -> RedisClients.connect(node), step, Jedis::close);
    }
}
