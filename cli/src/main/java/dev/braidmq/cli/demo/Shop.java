package dev.braidmq.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.braidmq.cli.client.AmqpClient;
import dev.braidmq.cli.client.Login;
import dev.braidmq.cli.client.Wire;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** The services of a small shop, and what each does. Together they send about a hundred messages a second. */
public final class Shop implements AutoCloseable {
    private static final String LINK = """
            {"source": "exchange:orders", "destination": "list:emails", "key": "order.placed.*"}
            """;

    private final ClientThreads clients;

    private Shop(Map<String, InetSocketAddress> addresses) {
        clients = new ClientThreads(addresses);
        clients.add("checkout", "amqp", Shop::takeOrders);
        clients.add(
                "shipping", "amqp", (wire, name) -> consume(new AmqpClient(wire, name, Login.GUEST), "shipping", 0));
        clients.add(
                "invoicing",
                "amqp",
                (wire, name) -> consume(new AmqpClient(wire, name, Login.GUEST), "invoices", 0.03));
        clients.add("uploads", "redis", Shop::queueThumbnails);
        clients.add("thumbnailer", "redis", (wire, name) -> work(new RedisClient(wire, name), "thumbnails"));
        clients.add("mailer", "redis", (wire, name) -> work(new RedisClient(wire, name), "emails"));
        clients.add("storefront", "nsq", Shop::trackClicks);
        clients.add("analytics", "nsq", (wire, name) -> read(wire, "clicks", name, 200));
        clients.add("archive", "nsq", (wire, name) -> read(wire, "clicks", name, 15));
        clients.add("warehouse", "rocketmq", Shop::reportStock);
        clients.add("purchasing", "rocketmq", Shop::watchStock);
        clients.add("search", "nsq", (wire, name) -> read(wire, "stock", name, 200));
    }

    /** Declares the shop's exchanges, queues and link, and starts its services. */
    public static Shop open(Map<String, InetSocketAddress> addresses) throws IOException {
        int httpPort = requireNonNull(addresses.get("http")).getPort();
        try (InputStream definitions = requireNonNull(Shop.class.getResourceAsStream("definitions.json"))) {
            post(httpPort, "/api/definitions", definitions.readAllBytes());
        }
        post(httpPort, "/api/braid/v1/links/%2F", LINK.getBytes(UTF_8));
        return new Shop(addresses);
    }

    @Override
    public void close() {
        clients.close();
    }

    private static void takeOrders(Wire wire, String name) throws IOException, InterruptedException {
        AmqpClient client = new AmqpClient(wire, name, Login.GUEST);
        for (int order = 1000; ; order++) {
            String state = pick("placed", "paid", "paid");
            String json = "{\"order\":" + order + ",\"state\":\"" + state + "\",\"sku\":\"" + sku() + "\"}";
            client.publish("orders", "order." + state + "." + pick("eu", "us", "asia"), json);
            restInWaves(25, 40);
        }
    }

    private static void consume(AmqpClient client, String queue, double failureRate)
            throws IOException, InterruptedException {
        client.prefetch(10);
        client.consume(queue, "demo");
        while (true) {
            long tag = client.receive();
            rest(60);
            client.settle(tag, random().nextDouble() >= failureRate);
        }
    }

    private static void queueThumbnails(Wire wire, String name) throws IOException, InterruptedException {
        RedisClient client = new RedisClient(wire, name);
        while (true) {
            for (int photo = random().nextInt(20, 120); photo > 0; photo--) {
                client.call("RPUSH", "thumbnails", "{\"sku\":\"" + sku() + "\",\"photo\":" + photo + "}");
            }
            rest(0.2);
        }
    }

    private static void work(RedisClient client, String list) throws IOException, InterruptedException {
        while (true) {
            client.call("BLPOP", list, "0");
            rest(40);
        }
    }

    private static void trackClicks(Wire wire, String name) throws IOException, InterruptedException {
        NsqClient client = new NsqClient(wire, name);
        while (true) {
            client.publish(
                    "clicks", "{\"page\":\"/products/" + sku() + "\",\"visitor\":" + random().nextInt(500) + "}");
            restInWaves(45, 65);
        }
    }

    private static void read(Wire wire, String topic, String channel, double perSecond)
            throws IOException, InterruptedException {
        NsqClient client = new NsqClient(wire, channel);
        client.subscribe(topic, channel);
        while (true) {
            String id = client.receive();
            rest(perSecond);
            if (random().nextInt(50) == 0) {
                client.requeue(id, 5000);
            } else {
                client.finish(id);
            }
        }
    }

    private static void reportStock(Wire wire, String name) throws IOException, InterruptedException {
        RocketMqClient client = new RocketMqClient(wire, name, "stock");
        while (true) {
            String sku = sku();
            String json = "{\"sku\":\"" + sku + "\",\"left\":" + random().nextInt(200) + "}";
            client.send(
                    Math.floorMod(sku.hashCode(), RocketMqClient.QUEUES), pick("sold", "sold", "restocked"), sku, json);
            restInWaves(15, 25);
        }
    }

    /** It asks for its offset each time, so that a replay shows. */
    private static void watchStock(Wire wire, String name) throws IOException, InterruptedException {
        RocketMqClient client = new RocketMqClient(wire, name, "stock");
        while (true) {
            client.heartbeat();
            for (int queue = 0; queue < RocketMqClient.QUEUES; queue++) {
                client.commit(queue, client.pull(queue, client.committedOffset(queue)));
            }
            rest(2);
        }
    }

    /** Paces work at a rate that swells and ebbs, so that the charts have a shape. */
    private static void restInWaves(double perSecond, double periodSeconds) throws InterruptedException {
        rest(perSecond * (1 + 0.6 * Math.sin(2 * Math.PI * (double) System.nanoTime() / 1e9 / periodSeconds)));
    }

    private static void rest(double perSecond) throws InterruptedException {
        Thread.sleep(Math.round(random().nextDouble(500, 1500) / perSecond));
    }

    private static String sku() {
        return pick("teapot", "lamp", "scarf", "notebook", "kettle", "rug") + "-" + random().nextInt(1, 10);
    }

    private static String pick(String... choices) {
        return choices[random().nextInt(choices.length)];
    }

    private static ThreadLocalRandom random() {
        return ThreadLocalRandom.current();
    }

    private static void post(int port, String path, byte[] json) throws IOException {
        HttpURLConnection call = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + port + path).toURL().openConnection(Proxy.NO_PROXY);
        try {
            call.setDoOutput(true);
            call.setRequestProperty("Content-Type", "application/json");
            call.setRequestProperty(
                    "Authorization", "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)));
            try (OutputStream out = call.getOutputStream()) {
                out.write(json);
            }
            call.getInputStream().close();
        } finally {
            call.disconnect();
        }
    }
}
