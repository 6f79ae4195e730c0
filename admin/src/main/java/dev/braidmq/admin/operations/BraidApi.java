package dev.braidmq.admin.operations;

import static dev.braidmq.admin.routing.AccessLevel.ANYONE;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.ConcurrencyLimit;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Adds Braid's own routes to the table. */
public final class BraidApi {
    private BraidApi() {}

    public static void addTo(
            Routes routes,
            AdminContext context,
            Lists lists,
            ConcurrencyLimit readings,
            @Nullable ClusterControl cluster) {
        routes.addSlow(route("GET /openapi.yaml"), ANYONE, request -> context.offEngine(BraidApi::description));
        routes.add(
                route("GET /"),
                MANAGEMENT,
                request -> Response.ok(routes.all().stream()
                        .filter(route -> route.contains(" " + Routes.OWN))
                        .sorted()
                        .toList()));
        new StatusRoutes(context, cluster).addTo(routes);
        new SpaceRoutes(context).addTo(routes);
        new QueueRoutes(context, lists).addTo(routes);
        new TopicRoutes(context, lists).addTo(routes);
        new GroupRoutes(context, lists).addTo(routes);
        new ListRoutes(context, lists).addTo(routes);
        new LinkRoutes(context, lists).addTo(routes);
        new BacklogRoutes(context, readings).addTo(routes);
        new KeyRoutes(context, readings).addTo(routes);
        new UndeliverableRoutes(context, lists).addTo(routes);
        new DelayedRoutes(context, lists).addTo(routes);
        new DamageRoutes(context, lists).addTo(routes);
        new PublishRoutes(context).addTo(routes);
        new BackupRoutes(context).addTo(routes);
    }

    /** Puts a route under the prefix of Braid's own. */
    static String route(String route) {
        return route.replaceFirst(" ", " " + Routes.OWN);
    }

    private static Response description() {
        try (InputStream file = Objects.requireNonNull(BraidApi.class.getResourceAsStream("openapi.yaml"))) {
            return Response.bytes("application/yaml", file.readAllBytes()).atOnce();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
