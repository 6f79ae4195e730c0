package dev.braidmq.admin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Http;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Seeded files over a few names, so that they collide with one another and with what earlier ones made. */
class RandomImportsTest extends WithApi {
    private static final int SEEDS = Integer.getInteger("imports.seeds", 15);
    private static final int FILES_PER_SEED = 10;

    private final StringBuilder seen = new StringBuilder();
    private Random random;

    @Test
    void aDryRunTellsTheTruthARefusalChangesNothingAndAnExportMakesTheSameAgain() throws Exception {
        for (int seed = 0; seed < SEEDS; seed++) {
            random = new Random(seed);
            var vhost = "seed" + seed;
            api().put("/api/vhosts/" + vhost, Map.of("default_queue_type", pick("classic", "classic", "quorum")));
            for (int round = 0; round < FILES_PER_SEED; round++) {
                importOne(vhost, file());
                api().send("DELETE", "/api/" + pick("queues", "exchanges") + "/" + vhost + "/" + name(), null);
            }
            copy(vhost);
        }

        assertThat(seen)
                .contains("for ever", "no exchange", "defined twice", "exists and differs")
                .contains("\"stalled\"", "\"hidden\"", "\"groups\":1", "\"channels\":1", "\"links\":1");
    }

    private void importOne(String vhost, Map<String, ?> file) throws IOException {
        var path = "/api/definitions/" + vhost;
        var before = api().get(path);

        Http.Response foretold = api().send("POST", path + "?dry_run=true", file);
        assertThat(api().get(path)).as("%s after a dry run of %s", vhost, file).isEqualTo(before);
        Http.Response real = api().send("POST", path, file);

        seen.append(real.body());
        assertThat(real).as("%s given %s", vhost, file).isEqualTo(foretold);
        assertThat(real.statusCode()).as("%s given %s", vhost, file).isIn(200, 400);
        boolean changed =
                real.statusCode() == 200 && !real.json().get("changed").isEmpty();
        assertThat(!api().get(path).equals(before))
                .as("%s given %s, with %s", vhost, file, real)
                .isEqualTo(changed);
        if (changed) {
            assertThat(api().post(path + "?dry_run=true", file).get("changed"))
                    .as("%s given again %s", vhost, file)
                    .isEmpty();
        }
    }

    private void copy(String vhost) throws IOException {
        var export = api().get("/api/definitions/" + vhost);
        api().put("/api/vhosts/copy-" + vhost, Map.of("default_queue_type", pick("classic", "quorum", "stream")));

        assertThat(api().post("/api/definitions/copy-" + vhost, export).get("skipped"))
                .as(vhost)
                .isEmpty();

        seen.append(export);
        assertThat(api().get("/api/definitions/copy-" + vhost)).as(vhost).isEqualTo(export);
    }

    private Map<String, ?> file() {
        var file = new HashMap<String, List<?>>();
        file.put(
                "exchanges",
                some(2, () -> Map.of("name", name(), "type", pick("fanout", "fanout", "fanout", "topic"))));
        file.put("queues", some(random.nextInt(4) == 0 ? 3 : 1, this::queue));
        file.put("braid_topics", rarely(() -> topic("hidden")));
        file.put("braid_groups", rarely(() -> Map.of("name", name(), "topics", List.of(name()))));
        file.put("policies", rarely(this::policy));
        file.put("bindings", some(2, () -> binding(pick("queue", "queue", "queue", "exchange"))));
        file.put("braid_bindings", rarely(() -> binding("topic")));
        file.put("braid_links", some(1, () -> Map.of("source", end(), "destination", end())));
        return file;
    }

    private Map<String, ?> queue() {
        return switch (random.nextInt(4)) {
            case 0 -> Map.of("name", name());
            case 1 -> topic(pick("shared", "declared"));
            default -> Map.of("name", name(), "type", pick("classic", "quorum", "stream"));
        };
    }

    private Map<String, ?> topic(String role) {
        var details = Map.of(
                "amqp",
                role,
                "retention",
                pick("stream", "nsq", "rocketmq"),
                "partitions",
                pick(1, 1, 4),
                "attributes",
                Map.of("message.type", "NORMAL"),
                "channels",
                some(1, this::name));
        return Map.of("name", name(), "type", "stream", "braid_topic", details);
    }

    private Map<String, ?> policy() {
        var definition = Map.of("alternate-exchange", pick("", "amq.fanout", name()));
        return Map.of("name", name(), "pattern", name(), "definition", definition);
    }

    private Map<String, ?> binding(String type) {
        return Map.of(
                "source", pick("amq.fanout", "amq.fanout", name()), "destination", name(), "destination_type", type);
    }

    private String end() {
        return pick("exchange:amq.fanout", pick("exchange:", "queue:", "topic:", "list:") + name());
    }

    private String name() {
        return pick("a", "b", "c");
    }

    private List<?> some(int most, Supplier<?> one) {
        return Stream.generate(one).limit(random.nextInt(most + 1)).toList();
    }

    private List<?> rarely(Supplier<?> one) {
        return random.nextInt(5) == 0 ? List.of(one.get()) : List.of();
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
