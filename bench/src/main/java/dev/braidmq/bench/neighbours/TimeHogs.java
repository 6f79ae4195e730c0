package dev.braidmq.bench.neighbours;

import static dev.braidmq.bench.neighbours.CarelessAmqp.SMALL_BODY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.braidmq.bench.amqp.Receiver;
import dev.braidmq.bench.harness.BrokerProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/** Clients that ask for much work at once. */
final class TimeHogs {
    private static final int PATIENCE_MILLIS = 600_000;
    private static final Pattern NEXT = Pattern.compile("\"next\": ?(\"[^\"]*\")");
    private static final Pattern AT_END = Pattern.compile("\"at_end\": ?true");

    private TimeHogs() {}

    /** One command is atomic and takes as long as it is large. So the list stays at a million items, and is filled in small pushes. */
    static String searchAList(BrokerProcess broker, int scale) {
        int searches = 100 * scale;
        try (Jedis jedis = new Jedis("127.0.0.1", broker.address("redis").getPort(), PATIENCE_MILLIS)) {
            String[] items = IntStream.range(0, 1000).mapToObj(n -> "job" + n).toArray(String[]::new);
            for (int i = 0; i < 1000; i++) {
                jedis.rpush("l", items);
            }
            List<Response<Long>> removed = new ArrayList<>();
            try (Pipeline pipeline = jedis.pipelined()) {
                for (int i = 0; i < searches; i++) {
                    removed.add(pipeline.lrem("l", 1, "absent"));
                }
            }
            // An error is thrown only to one who asks.
            removed.forEach(Response::get);
        }
        return String.format(Locale.ROOT, "A pipeline of %,d LREMs searched a list of a million items", searches);
    }

    static String importPolicies(BrokerProcess broker, int scale) throws Exception {
        int policies = 300 * scale;
        int queues = 5000 * scale;
        try (CarelessAmqp client = new CarelessAmqp(broker)) {
            for (int i = 0; i < queues; i++) {
                client.declare("tenant" + i % policies + ".q" + i);
            }
            client.catchUp();
        }
        String policy = """
                {"vhost": "/", "name": "p#", "pattern": "^tenant#\\\\.", "definition": {"max-length": 1000}}""";
        broker.post(
                "/api/definitions",
                IntStream.range(0, policies)
                        .mapToObj(n -> policy.replace("#", Integer.toString(n)))
                        .collect(joining(",", "{\"policies\": [", "]}")));
        return String.format(Locale.ROOT, "An import applied %,d policies to %,d queues", policies, queues);
    }

    static String publishToHeaderBindings(BrokerProcess broker, int scale) throws Exception {
        int bindings = 20_000 * scale;
        int publishes = 1000 * scale;
        try (CarelessAmqp client = new CarelessAmqp(broker)) {
            for (int i = 0; i < 100; i++) {
                client.declare("q" + i);
            }
            for (int i = 0; i < bindings; i++) {
                client.bind("q" + i % 100, "amq.headers", "", Map.of("user", "u" + i));
            }
            for (int i = 0; i < publishes; i++) {
                client.publish("amq.headers", SMALL_BODY, Map.of("user", "u5"));
            }
            client.expect("q5", publishes);
        }
        return String.format(Locale.ROOT, "%,d publishes went through %,d header bindings", publishes, bindings);
    }

    /** It leaves a hole at every other message, and then consumes some of those that are left. */
    static String redriveEveryOther(BrokerProcess broker, int scale) throws Exception {
        int count = 1_000_000 * scale;
        byte[][] bodies = {"timeout".getBytes(UTF_8), "other".getBytes(UTF_8)};
        try (CarelessAmqp client = new CarelessAmqp(broker)) {
            client.declare("dead");
            client.declare("to");
            for (int i = 0; i < count; i++) {
                client.publish("", "dead", bodies[i % 2]);
            }
            client.catchUp();
            String progress = "";
            while (!AT_END.matcher(progress).find()) {
                Matcher next = NEXT.matcher(progress);
                String position = next.find() ? ", \"position\": " + next.group(1) : "";
                progress = broker.post(
                        "/api/braid/v1/redrive/%2F",
                        "{\"address\": \"queue:dead\", \"text\": \"timeout\", \"to\": \"to\"" + position + "}");
            }
            client.expect("to", count / 2);
            new Receiver(client.connection, "dead", 10_000, body -> true).await(100_000);
        }
        return String.format(Locale.ROOT, "A redrive took every other of %,d messages, and a consumer went on", count);
    }
}
