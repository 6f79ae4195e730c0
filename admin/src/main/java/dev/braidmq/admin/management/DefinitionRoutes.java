package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.ADMINISTRATOR;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.ConcurrencyLimit;
import dev.braidmq.admin.routing.Document;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.TopicGrant;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.definitions.Export;
import dev.braidmq.engine.routing.StandardExchanges;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Roster;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Export and import of definitions, for the whole broker or one vhost. */
final class DefinitionRoutes {
    /** What the text, its tree and the plan of an import take together. */
    private static final int MEMORY_PER_BYTE = 8;

    private final AdminContext context;
    private final ConcurrencyLimit imports;

    DefinitionRoutes(AdminContext context) {
        this.context = context;
        this.imports = new ConcurrencyLimit(context, 1);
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
        Runnable release = context.engine()
                .holdMemory((long) MEMORY_PER_BYTE * request.bytes().length, "reading these definitions");
        return context.offEngine(() -> new DefinitionsFile(request.bytes(), vhost))
                .thenCompose(file -> context.roomToPublish()
                        .thenCompose(
                                room -> file.importInto(context.engine(), dryRun, request::timed, request.actor())))
                .whenComplete((outcome, failure) -> release.run())
                .thenCompose(outcome -> context.offEngine(() -> Response.ok(outcome)));
    }

    /** What a client made for itself, and what every vhost has, is left out. Bindings come last, so none lacks an end. */
    private Response export(Request request) {
        List<String> vhosts = request.vhosts();
        boolean whole = !request.names("vhost");
        (whole ? request.actor() : request.actor().in(request.vhost())).did(Action.EXPORT.event());
        Engine engine = context.engine();
        Catalog catalog = context.catalog();
        List<ObjectNode> permissions = new ArrayList<>();
        List<ObjectNode> policies = new ArrayList<>();
        List<TopicGrant> topicGrants = new ArrayList<>();
        List<ObjectNode> parameters = new ArrayList<>();
        for (String vhost : vhosts) {
            engine.users()
                    .permissions(vhost)
                    .forEach((user, granted) -> permissions.add(DefinitionJson.of(vhost, user, granted)));
            topicGrants.addAll(engine.users().topicGrants(vhost));
            parameters.addAll(TenantJson.parameters(engine, vhost));
            engine.policies()
                    .in(vhost, Policy.Kind.REGULAR)
                    .forEach(policy -> policies.add(DefinitionJson.of(vhost, policy)));
        }
        Map<String, Roster<ObjectNode>> sections = new LinkedHashMap<>();
        if (whole) {
            sections.put(
                    "vhosts",
                    rows(vhosts.stream()
                            .map(name -> TenantJson.of(name, engine.vhosts().settings(name))
                                    .retain("name", "description", "tags", "metadata"))
                            .toList()));
            Map<String, Limits> limits = engine.users().allLimits();
            sections.put(
                    "users",
                    rows(engine.users().all())
                            .map(user -> DefinitionJson.of(user, limits.getOrDefault(user.name(), Limits.NONE))));
            sections.put("permissions", rows(permissions));
            sections.put("topic_permissions", rows(topicGrants).map(TenantJson::of));
            sections.put("global_parameters", rows(List.of()));
        }
        Export export = catalog.export(vhosts);
        sections.put("parameters", rows(parameters));
        sections.put("policies", rows(policies));
        sections.put(
                "exchanges",
                catalog.exchanges(vhosts)
                        .filter(exchange -> !exchange.name().isEmpty()
                                && !StandardExchanges.includes(exchange.vhost(), exchange.name()))
                        .map(DefinitionJson::of));
        sections.put("queues", export.queues().map(BraidDefinitionJson::ofQueue));
        sections.put(BraidDefinitionJson.TOPICS, export.otherTopics().map(BraidDefinitionJson::ofQueue));
        sections.put(BraidDefinitionJson.GROUPS, export.groups().map(BraidDefinitionJson::ofGroup));
        sections.put("bindings", export.bindings().map(BraidDefinitionJson::ofBinding));
        sections.put(
                BraidDefinitionJson.BINDINGS,
                export.otherBindings()
                        .map(binding -> BraidDefinitionJson.ofBinding(binding).put("destination_type", "topic")));
        sections.put(BraidDefinitionJson.LINKS, export.links().map(BraidDefinitionJson::ofLink));
        sections.put(BraidDefinitionJson.REDIS, rows(export.notifications()).map(BraidDefinitionJson::ofNotifications));
        Document body = new Document(context)
                .text("{\"rabbit_version\":\"" + ManagementApi.VERSION + "\",\"rabbitmq_version\":\""
                        + ManagementApi.VERSION + "\",\"product_name\":\"Braid\",\"product_version\":\""
                        + AdminContext.version() + "\"");
        if (!whole) {
            String vhost = request.vhost();
            body.text(",\n\"metadata\":"
                    + TenantJson.of(vhost, engine.vhosts().settings(vhost)).get("metadata"));
        }
        sections.forEach((name, rows) ->
                body.text(",\n\"" + name + "\":").array(whole ? rows : rows.map(row -> row.without("vhost"))));
        return body.text("}\n").asJson();
    }

    private static <T> Roster<T> rows(List<T> all) {
        return Roster.of(all, one -> "", one -> "", one -> one);
    }
}
