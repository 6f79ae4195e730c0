package dev.braidmq.admin.operations;

import static dev.braidmq.admin.routing.Clearance.ANYONE;
import static dev.braidmq.admin.routing.Clearance.MANAGEMENT;

import dev.braidmq.admin.routing.Host;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.admin.routing.Turns;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** Adds Braid's own routes to the table. */
public final class BraidApi {
    private BraidApi() {}

    public static void addTo(Routes routes, Host host, Lists lists, Turns readings) {
        routes.addSlow(route("GET /openapi.yaml"), ANYONE, request -> host.offEngine(BraidApi::description));
        routes.add(
                route("GET /"),
                MANAGEMENT,
                request -> Response.ok(routes.all().stream()
                        .filter(route -> route.contains(" " + Routes.OWN))
                        .sorted()
                        .toList()));
        new StatusRoutes(host).addTo(routes);
        new QueueRoutes(host, lists).addTo(routes);
        new TopicRoutes(host, lists).addTo(routes);
        new GroupRoutes(host, lists).addTo(routes);
        new ListRoutes(host, lists).addTo(routes);
        new LinkRoutes(host, lists).addTo(routes);
        new BacklogRoutes(host, readings).addTo(routes);
        new UndeliverableRoutes(host, lists).addTo(routes);
        new PublishRoutes(host).addTo(routes);
        new BackupRoutes(host).addTo(routes);
    }

    /** Puts a route under the prefix of Braid's own. */
    static String route(String route) {
        return route.replaceFirst(" ", " " + Routes.OWN);
    }

    private static Response description() {
        try (InputStream file = Objects.requireNonNull(BraidApi.class.getResourceAsStream("openapi.yaml"))) {
            return Response.bytes("application/yaml", file.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
