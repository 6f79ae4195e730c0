package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.ListView;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.state.Keyspace;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Redis lists. The parameter {@code db} chooses a database other than 0. */
final class ListRoutes {
    private final AdminContext context;
    private final Lists lists;

    ListRoutes(AdminContext context, Lists lists) {
        this.context = context;
        this.lists = lists;
    }

    void addTo(Routes routes) {
        routes.addSlow(route("GET /lists"), MANAGEMENT, this::list);
        routes.addSlow(route("GET /lists/{vhost}"), MANAGEMENT, this::list);
        routes.add(route("GET /lists/{vhost}/{name}"), MANAGEMENT, request -> Response.ok(describe(find(request))));
        routes.add(
                route("POST /lists/{vhost}/{name}/purge"),
                MANAGEMENT,
                request -> request.inSession(session -> {
                    long length = find(request).length();
                    return withKeys(request, session, keys -> {
                        keys.lists().trim(Bytes.of(request.name()), 0, 0);
                        session.rights()
                                .actor()
                                .purged(
                                        new Address(Address.Kind.LIST, request.name(), "", database(request)),
                                        "items",
                                        length);
                        return Rows.count("purged", length);
                    });
                }));
    }

    static int database(Request request) {
        return (int) request.query().whole("db", 0, Keyspace.DATABASES - 1, 0);
    }

    /** Runs one command on the request's database. */
    static <T> T withKeys(Request request, Session session, Function<Keys, T> command) {
        try (Keys keys = session.keys()) {
            keys.select(database(request));
            try {
                return keys.run(false, () -> command.apply(keys));
            } catch (KeyspaceException refused) {
                throw Refusal.precondition(refused.text());
            }
        }
    }

    private CompletableFuture<Response> list(Request request) {
        return lists.answer(request, context.catalog().lists(request.vhosts()).map(ListRoutes::describe));
    }

    private ListView find(Request request) {
        return context.catalog().list(request.vhost(), database(request), request.name());
    }

    private static ObjectNode describe(ListView list) {
        return Rows.named(list.vhost(), list.name())
                .put("db", list.database())
                .put("length", list.length())
                .put("waiting", list.waiting())
                .put("expires_at_ms", list.expiresMillis() == 0 ? null : Long.valueOf(list.expiresMillis()));
    }
}
