package dev.braidmq.server.stored;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Rows;
import dev.braidmq.broker.fixture.TestBroker;
import java.util.Map;

/** Vhosts, users, permissions and policies. */
record StoredAccess(TestBroker broker) implements Contents {
    @Override
    public void write(Stage stage) throws Exception {
        var http = broker.http();
        var shop = stage.of("shop");
        http.vhost(shop);
        if (stage == Stage.CHECKPOINTED) {
            // Braid's own hash is slow on purpose, so only one user has it.
            http.put("/api/users/" + stage.of("ann"), Map.of("password", "sécret", "tags", "monitoring"));
        } else {
            http.importUser(stage.of("ann"), "sécret", "monitoring");
        }
        http.permit(stage.of("ann"), shop, "^own", "^(own|amq)", ".*");
        http.put("/api/users/" + stage.of("locked"), Map.of("password_hash", "", "tags", ""));
        var policy =
                Map.of("pattern", "^own", "apply-to", "queues", "priority", 3, "definition", Map.of("max-length", 1));
        http.put("/api/policies/" + shop + "/capped", policy);

        http.put("/api/policies/" + shop + "/gone", policy);
        http.delete("/api/policies/" + shop + "/gone");
        http.permit(stage.of("ann"), "/", ".*", ".*", ".*");
        http.delete("/api/permissions/%2F/" + stage.of("ann"));
        http.user(stage.of("gone"), "secret");
        http.delete("/api/users/" + stage.of("gone"));
        http.vhost(stage.of("gone"));
        http.delete("/api/vhosts/" + stage.of("gone"));
    }

    @Override
    public void check(Stage stage) throws Exception {
        var http = broker.http();
        var shop = stage.of("shop");
        var ann = broker.client(stage.of("ann"), "sécret", shop);
        ann.queue("own");
        ann.fill("own", "dropped by the policy", "kept");
        assertThat(ann.drain("own")).containsExactly("kept");
        assertThat(ann.attempt(other -> other.queue("foreign"))).startsWith("channel 403");

        assertThat(http.get("/api/users/" + stage.of("ann")).path("tags")).hasToString("[\"monitoring\"]");
        assertThat(http.get("/api/users/" + stage.of("ann") + "/permissions"))
                .map(row -> Rows.text(row, "vhost", "configure", "write", "read"))
                .containsExactly(shop + " ^own ^(own|amq) .*");
        assertThat(http.get("/api/policies/" + shop))
                .map(row -> Rows.text(row, "name", "pattern", "apply-to", "priority", "definition"))
                .containsExactly("capped ^own queues 3 {\"max-length\":1}");
        assertThat(http.status("/api/users/" + stage.of("locked"))).isEqualTo(200);
        assertThat(broker.http(stage.of("locked"), "").status("/api/whoami")).isEqualTo(401);
        assertThat(http.status("/api/users/" + stage.of("gone"))).isEqualTo(404);
        assertThat(http.status("/api/vhosts/" + stage.of("gone"))).isEqualTo(404);
    }
}
