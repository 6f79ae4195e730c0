package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.RosterScan;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.routing.BindingView;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.engine.value.Text;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** Bindings. Among those between the same two ends, one is named by its {@code properties_key}. */
final class BindingRoutes {
    private static final String BETWEEN = " /api/bindings/{vhost}/e/{source}/{kind}/{destination}";

    private final AdminContext context;
    private final Lists lists;

    BindingRoutes(AdminContext context, Lists lists) {
        this.context = context;
        this.lists = lists;
    }

    void addTo(Routes routes) {
        Catalog catalog = context.catalog();
        list(routes, "GET /api/bindings", this::all);
        list(routes, "GET /api/bindings/{vhost}", this::all);
        list(
                routes,
                "GET /api/exchanges/{vhost}/{name}/bindings/source",
                request -> catalog.bindingsFrom(request.vhost(), request.exchange("name")));
        list(
                routes,
                "GET /api/exchanges/{vhost}/{name}/bindings/destination",
                request -> catalog.bindingsTo(request.vhost(), Exchanges.Target.EXCHANGE, request.exchange("name")));
        list(
                routes,
                "GET /api/queues/{vhost}/{name}/bindings",
                request -> catalog.bindingsTo(request.vhost(), Exchanges.Target.QUEUE, request.name()));
        list(
                routes,
                "GET " + Routes.OWN + "/topics/{vhost}/{name}/bindings",
                request -> catalog.bindingsTo(request.vhost(), Exchanges.Target.TOPIC, request.name()));
        list(routes, "GET" + BETWEEN, this::between);
        routes.add("POST" + BETWEEN, MANAGEMENT, this::bind);
        routes.addSlow(
                "GET" + BETWEEN + "/{key}",
                MANAGEMENT,
                request -> find(request).thenApply(found -> Response.ok(describe(found))));
        routes.addSlow(
                "DELETE" + BETWEEN + "/{key}",
                MANAGEMENT,
                request -> find(request)
                        .thenApply(found -> request.change(session -> session.exchanges()
                                .unbind(
                                        found.source(),
                                        found.target(),
                                        found.destination(),
                                        found.key(),
                                        found.arguments()))));
    }

    private void list(Routes routes, String route, Function<Request, Roster<BindingView>> bindings) {
        routes.addSlow(
                route,
                MANAGEMENT,
                request -> lists.answer(request, orNone(request, bindings).map(BindingRoutes::describe)));
    }

    /** What does not exist has no bindings. Terraform asks for those of a queue that was deleted behind its back. */
    private static Roster<BindingView> orNone(Request request, Function<Request, Roster<BindingView>> bindings) {
        if (request.names("vhost")) {
            request.vhost();
        }
        try {
            return bindings.apply(request);
        } catch (Refusal refusal) {
            if (refusal.kind() != Refusal.Kind.NOT_FOUND || request.call().uri().startsWith(Routes.OWN)) {
                throw refusal;
            }
            return Roster.of(List.<BindingView>of(), BindingView::vhost, BindingView::source, same -> same);
        }
    }

    private Roster<BindingView> all(Request request) {
        return context.catalog()
                .defaultBindings(request.vhosts())
                .followedBy(context.catalog().bindings(request.vhosts()));
    }

    private Roster<BindingView> between(Request request) {
        String source = context.catalog()
                .exchange(request.vhost(), request.exchange("source"))
                .name();
        return context.catalog()
                .bindingsTo(request.vhost(), target(request), request.name("destination"))
                .filter(binding -> binding.source().equals(source));
    }

    /** Tools differ in how they escape the key: wholly, in part or not at all. The strictest reading that fits wins. */
    private CompletableFuture<BindingView> find(Request request) {
        String key = request.name("key");
        List<BindingView> exact = new ArrayList<>();
        List<BindingView> partly = new ArrayList<>();
        List<BindingView> unescaped = new ArrayList<>();
        return RosterScan.each(context, between(request), (index, binding) -> {
                    if (keyOf(binding).equals(key)) {
                        exact.add(binding);
                    } else if (binding.arguments().isEmpty() && binding.key().equals(key)) {
                        unescaped.add(binding);
                    } else if (keyOf(binding).replace("+", "%20").equals(key)
                            || (binding.arguments().isEmpty()
                                    && binding.key().replace("~", "%7E").equals(key))) {
                        partly.add(binding);
                    }
                })
                .thenApply(scanned -> Stream.of(exact, partly, unescaped)
                        .flatMap(List::stream)
                        .findFirst()
                        .orElseThrow(() -> new Failure(404, "no such binding")));
    }

    private Response bind(Request request) {
        BindingView binding = new BindingView(
                request.name("vhost"),
                request.exchange("source"),
                target(request),
                request.name("destination"),
                DefinitionJson.routingKey(request.body()),
                request.body().table("arguments"));
        return request.inSession(session -> {
            session.exchanges()
                    .bind(
                            binding.source(),
                            binding.target(),
                            binding.destination(),
                            binding.key(),
                            binding.arguments());
            return Response.stored(true).with("location", escape(binding.destination()) + "/" + escape(keyOf(binding)));
        });
    }

    private static Exchanges.Target target(Request request) {
        return switch (request.name("kind")) {
            case "q" -> Exchanges.Target.QUEUE;
            case "t" -> Exchanges.Target.TOPIC;
            case "e" -> Exchanges.Target.EXCHANGE;
            default -> throw new Failure(404, "a binding leads to a queue (q), a topic (t) or an exchange (e)");
        };
    }

    /** RabbitMQ's clients know no type of destination but queue and exchange, so a topic is told by a field of its own. */
    private static ObjectNode describe(BindingView binding) {
        return DefinitionJson.of(binding)
                .put("destination_kind", binding.target().name().toLowerCase(Locale.ROOT))
                .put("properties_key", keyOf(binding));
    }

    /** The routing key, escaped as RabbitMQ does, and after a tilde a digest of any arguments. */
    private static String keyOf(BindingView binding) {
        String key = escape(binding.key()).replace("~", "%7E").replace("%20", "+");
        if (binding.arguments().isEmpty()) {
            return key.isEmpty() ? "~" : key;
        }
        UUID digest = UUID.nameUUIDFromBytes(Json.write(Json.fromTable(binding.arguments())));
        return key + "~" + HexFormat.of().toHexDigits(digest.getLeastSignificantBits());
    }

    private static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        for (byte one : Text.encode(text)) {
            if (one > 0 && (Character.isLetterOrDigit(one) || "-._~".indexOf(one) >= 0)) {
                escaped.append((char) one);
            } else {
                escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits(one));
            }
        }
        return escaped.toString();
    }
}
