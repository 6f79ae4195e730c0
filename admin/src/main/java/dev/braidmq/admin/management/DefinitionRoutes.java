package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.Clearance.ADMINISTRATOR;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Document;
import dev.braidmq.admin.routing.Host;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.admin.routing.Turns;
import dev.braidmq.engine.Administration;
import dev.braidmq.engine.Catalog;
import dev.braidmq.engine.Exchanges;
import dev.braidmq.engine.Export;
import dev.braidmq.engine.view.Roster;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Export and import of definitions, for the whole broker or one vhost. */
final class DefinitionRoutes {
    private final Host host;
    private final Turns imports;

    DefinitionRoutes(Host host) {
        this.host = host;
        this.imports = new Turns(host, 1);
    }

    void addTo(Routes routes) {
        for (String path : List.of(" /api/definitions", " /api/definitions/{vhost}")) {
            routes.add("GET" + path, ADMINISTRATOR, this::export);
            routes.addLarge("POST" + path, ADMINISTRATOR, request -> imports.run(() -> load(request)));
        }
    }

    private CompletableFuture<Response> load(Request request) {
        String vhost = request.names("vhost") ? request.vhost() : null;
        boolean dryRun = request.query().flag("dry_run", false);
        return host.offEngine(() -> new DefinitionsFile(request.bytes(), vhost))
                .thenCompose(file -> host.roomToPublish()
                        .thenApply(room -> file.importInto(host.engine().administration(), dryRun)))
                .thenCompose(outcome -> host.offEngine(() -> Response.ok(outcome)));
    }

    /** What a client made for itself, and what every vhost has, is left out. Bindings come last, so none lacks an end. */
    private Response export(Request request) {
        List<String> vhosts = request.vhosts();
        boolean whole = !request.names("vhost");
        Administration administration = host.engine().administration();
        Catalog catalog = host.catalog();
        List<ObjectNode> permissions = new ArrayList<>();
        List<ObjectNode> policies = new ArrayList<>();
        for (String vhost : vhosts) {
            administration
                    .permissions(vhost)
                    .forEach((user, granted) -> permissions.add(Shapes.of(vhost, user, granted)));
            administration.policies(vhost).forEach(policy -> policies.add(Shapes.of(vhost, policy)));
        }
        Map<String, Roster<ObjectNode>> sections = new LinkedHashMap<>();
        if (whole) {
            sections.put(
                    "vhosts",
                    rows(vhosts.stream()
                            .map(name -> Shapes.of(name, administration.vhostSettings(name))
                                    .retain("name", "metadata"))
                            .toList()));
            sections.put("users", rows(administration.users()).map(Shapes::of));
            sections.put("permissions", rows(permissions));
        }
        Export export = catalog.export(vhosts);
        sections.put("policies", rows(policies));
        sections.put(
                "exchanges",
                catalog.exchanges(vhosts)
                        .filter(exchange -> !exchange.name().isEmpty() && !Exchanges.isStandard(exchange.name()))
                        .map(Shapes::of));
        sections.put("queues", export.queues().map(OwnShapes::ofQueue));
        sections.put(OwnShapes.TOPICS, export.otherTopics().map(OwnShapes::ofQueue));
        sections.put(OwnShapes.GROUPS, export.groups().map(OwnShapes::ofGroup));
        sections.put("bindings", export.bindings().map(OwnShapes::ofBinding));
        sections.put(
                OwnShapes.BINDINGS,
                export.otherBindings()
                        .map(binding -> OwnShapes.ofBinding(binding).put("destination_type", "topic")));
        sections.put(OwnShapes.LINKS, export.links().map(OwnShapes::ofLink));
        Document body = new Document(host)
                .text("{\"rabbit_version\":\"" + ManagementApi.VERSION + "\",\"product_name\":\"Braid\"");
        if (!whole) {
            String vhost = request.vhost();
            body.text(",\n\"metadata\":"
                    + Shapes.of(vhost, administration.vhostSettings(vhost)).get("metadata"));
        }
        sections.forEach((name, rows) ->
                body.text(",\n\"" + name + "\":").array(whole ? rows : rows.map(row -> row.without("vhost"))));
        return body.text("}\n").asJson();
    }

    private static <T> Roster<T> rows(List<T> all) {
        return Roster.of(all, one -> "", one -> "", one -> one);
    }
}
