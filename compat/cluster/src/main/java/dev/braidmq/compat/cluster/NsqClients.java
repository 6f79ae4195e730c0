package dev.braidmq.compat.cluster;

import com.sproutsocial.nsq.Client;
import com.sproutsocial.nsq.DirectSubscriber;
import com.sproutsocial.nsq.MessageDataHandler;
import com.sproutsocial.nsq.Publisher;
import com.sproutsocial.nsq.Subscriber;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The client nsq-j, on a topic with two channels. */
final class NsqClients implements Clients {
    private static final String TOPIC = "nsq";
    private static final String LIVE = "live";
    private static final String KEPT = "kept";

    private final Http http;

    NsqClients(Http http) {
        this.http = http;
    }

    @Override
    public Protocol protocol() {
        return Protocol.NSQ;
    }

    @Override
    public void prepare(Node node) throws IOException, InterruptedException {
        http.post(node.nsqHttpPort, "/topic/create?topic=" + TOPIC, "");
        for (String channel : List.of(LIVE, KEPT)) {
            http.post(node.nsqHttpPort, "/channel/create?topic=" + TOPIC + "&channel=" + channel, "");
        }
    }

    @Override
    public Sender sender(Node node) {
        Client client = new Client();
        // Without a second address it would sleep for 10 s before it tried again.
        Publisher publisher = new Publisher(client, address(node), address(node));
        // It waits 30 s for an answer, even from a socket that has closed, and has no setting for that.
        ExecutorService thread = Executors.newSingleThreadExecutor();
        return new Sender(
                body -> thread.submit(() -> publisher.publish(TOPIC, body)).get(3, TimeUnit.SECONDS), () -> {
                    thread.shutdownNow();
                    // This waits for the publish at hand, with which the client's own stop can deadlock.
                    publisher.stop();
                    client.stop(1);
                });
    }

    @Override
    public Resource consume(List<Node> nodes, Consumer<String> names) {
        return subscribe(nodes, LIVE, names)::stop;
    }

    /** Sorted, since NSQ promises no order. */
    @Override
    public List<String> kept(Node node) throws Exception {
        long count = http.get(node.nsqHttpPort, "/stats?format=json&topic=" + TOPIC + "&channel=" + KEPT)
                .requiredAt("/topics/0/channels/0/depth")
                .asLong();
        Queue<String> names = new ConcurrentLinkedQueue<>();
        Subscriber subscriber = subscribe(List.of(node), KEPT, names::add);
        try {
            Waiting.until("the " + count + " NSQ messages of " + node, () -> names.size() >= count);
        } finally {
            subscriber.stop();
        }
        return names.stream().sorted().toList();
    }

    private static Subscriber subscribe(List<Node> nodes, String channel, Consumer<String> names) {
        Subscriber subscriber =
                new DirectSubscriber(1, nodes.stream().map(NsqClients::address).toArray(String[]::new));
        subscriber.subscribe(TOPIC, channel, (MessageDataHandler) body -> names.accept(Bodies.nameOf(body)));
        return subscriber;
    }

    private static String address(Node node) {
        return "127.0.0.1:" + node.nsqPort;
    }
}
